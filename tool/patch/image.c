#include "tool/patch/image.h"

#include <dwarf.h>
#include <string.h>

#include "format/leb128.h"

enum { INT3 = 0xcc, RSP_COLUMN = 7, RETURN_COLUMN = 16, FDE_START = 8, FDE_SIZE = 12 };

static void append(byte_list *list, const void *bytes, size_t size)
{
	while (list->count + size > list->capacity)
		list->items = list_grow(list->items, &list->capacity, 1);
	if (size > 0)
		memcpy(list->items + list->count, bytes, size);
	list->count += size;
}

static void set_word(byte_list *list, size_t offset, uint64_t word)
{
	memcpy(AT(*list, offset), &word, sizeof(uint32_t));
}

void image_put(struct image *image, const void *bytes, size_t size)
{
	append(&image->bytes, bytes, size);
}

void image_put_number(struct image *image, uint64_t number, size_t size)
{
	append(&image->bytes, &number, size);
}

void image_align(struct image *image, size_t boundary)
{
	while (image_size(image) % boundary)
		PUSH(image->bytes, INT3);
}

void image_put_fixed(struct image *image, enum plan_fixup_kind kind, uint64_t number)
{
	PUSH(image->fixups, (struct plan_fixup){ image_size(image), kind });
	image_put_number(image, number, kind == FIXUP_ADDRESS || kind == FIXUP_IMAGE ? 8 : 4);
}

void image_put_near(struct image *image, int64_t offset)
{
	image_put_number(image, (uint64_t)(offset - image_size(image) - 4), 4);
}

void image_put_far(struct image *image, uint64_t address)
{
	image_put_fixed(image, FIXUP_DISTANCE, address - image_size(image) - 4);
}

void image_link(struct image *image, uint32_t field, uint32_t offset)
{
	set_word(&image->bytes, field, offset - field - 4);
}

void image_mark_moved(struct image *image, uint32_t start)
{
	while (image->moved.count * 8 < image_size(image))
		PUSH(image->moved, 0);
	for (; start < image_size(image); start++)
		*AT(image->moved, start / 8) |= (uint8_t)(1 << start % 8);
}

/* A record's length is a multiple of 4, and does not count itself. */
static void end_record(struct image *image, size_t start)
{
	while (image->frames.count % 4)
		PUSH(image->frames, DW_CFA_nop);
	set_word(&image->frames, start, image->frames.count - start - 4);
}

static void put_cie(struct image *image)
{
	/* clang-format off */
	static const uint8_t cie[] = {
		0, 0, 0, 0, 0, 0, 0, 0,			/* the length, and the id */
		1, 'z', 'R', 0,				/* the version, and what follows */
		1, -8 & 0x7f, RETURN_COLUMN,		/* factors of code and data */
		1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
		DW_CFA_def_cfa, RSP_COLUMN, 0,
	};
	/* clang-format on */

	append(&image->frames, cie, sizeof cie);
	end_record(image, 0);
}

void image_begin_frame(struct image *image)
{
	if (image->frames.count == 0)
		put_cie(image);

	const uint32_t head[] = { 0, (uint32_t)image->frames.count + 4, 0, 0 };

	PUSH(image->rows, (struct unwind_row){ image_size(image), (uint32_t)image->frames.count });
	append(&image->frames, head, sizeof head);
	PUSH(image->frames, 0); /* no augmentation */
	image->base_depth = 0;
	image->described = image_size(image);
}

static void advance(struct image *image)
{
	uint32_t step = image_size(image) - image->described;

	if (step >= DW_CFA_advance_loc) {
		PUSH(image->frames, DW_CFA_advance_loc4);
		append(&image->frames, &step, sizeof step);
	} else if (step > 0) {
		PUSH(image->frames, (uint8_t)(DW_CFA_advance_loc | step));
	}
	image->described = image_size(image);
}

void image_stand_for(struct image *image, uint64_t address)
{
	static const uint8_t rule[] = { DW_CFA_val_expression, RETURN_COLUMN, 9, DW_OP_const8u };
	/* Unwinders look up the byte before a return address. */
	const uint64_t return_address = address + 1;

	advance(image);
	append(&image->frames, rule, sizeof rule);
	PUSH(image->frame_addresses, (uint32_t)image->frames.count);
	append(&image->frames, &return_address, sizeof return_address);
}

void image_stand_for_callee(struct image *image)
{
	static const uint8_t rule[] = { DW_CFA_offset | RETURN_COLUMN, 1 };

	image->base_depth = sizeof(uint64_t);
	image_set_depth(image, 0);
	append(&image->frames, rule, sizeof rule);
}

void image_set_depth(struct image *image, unsigned bytes_below_programs_stack)
{
	uint8_t rule[1 + LEB128_MOST_BYTES] = { DW_CFA_def_cfa_offset };

	advance(image);
	append(&image->frames, rule,
	       1 + leb128_put(rule + 1, image->base_depth + bytes_below_programs_stack));
}

void image_end_frame(struct image *image)
{
	const struct unwind_row *row = LAST(image->rows);

	set_word(&image->frames, row->fde + FDE_SIZE, image_size(image) - row->start);
	end_record(image, row->fde);
}

uint32_t image_put_frames(struct image *image)
{
	static const uint8_t index_head[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					      DW_EH_PE_datarel | DW_EH_PE_sdata4 };

	image_align(image, 8);

	const uint32_t frames = image_size(image);

	EACH(row, image->rows)
		set_word(&image->frames, row->fde + FDE_START,
			 row->start - (frames + row->fde + FDE_START));
	EACH(offset, image->frame_addresses)
		PUSH(image->fixups, (struct plan_fixup){ frames + *offset, FIXUP_ADDRESS });
	image_put(image, image->frames.items, image->frames.count);
	image_put_number(image, 0, 4); /* the end */

	const uint32_t index = image_size(image);

	image_put(image, index_head, sizeof index_head);
	image_put_number(image, frames - image_size(image), 4);
	image_put_number(image, image->rows.count, 4);
	EACH(row, image->rows) {
		image_put_number(image, row->start - index, 4);
		image_put_number(image, frames + row->fde - index, 4);
	}
	return index;
}

struct plan_table image_put_table(struct image *image, const void *items, size_t count,
				  size_t item_size)
{
	image_align(image, 8);

	struct plan_table table = { image_size(image), (uint32_t)count };

	image_put(image, items, count * item_size);
	return table;
}

void image_free(struct image *image)
{
	free(image->bytes.items);
	free(image->fixups.items);
	free(image->moved.items);
	free(image->frames.items);
	free(image->frame_addresses.items);
	free(image->rows.items);
}
