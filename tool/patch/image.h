/*
 * Building a plan's image: code, with its fixups and its unwind tables.
 *
 * To an unwinder a stub is a frame of its own, whose caller is the program, stopped at the
 * instruction that the stub stands for.  So the program's own unwind and exception tables serve as
 * they are.
 */
#ifndef TOOL_PATCH_IMAGE_H
#define TOOL_PATCH_IMAGE_H

#include "format/plan.h"
#include "tool/util/list.h"

typedef LIST(uint8_t) byte_list;

struct unwind_row {
	uint32_t start, fde;
};

/* All zeros is an empty one. */
struct image {
	byte_list bytes;
	LIST(struct plan_fixup) fixups;
	byte_list moved; /* a bit for each byte */

	byte_list frames;		/* .eh_frame, until it is placed */
	LIST(uint32_t) frame_addresses; /* where it holds the module's addresses */
	LIST(struct unwind_row) rows;
	uint32_t described; /* how far the open entry's rules have come */
	unsigned base_depth;
};

/* Put the bytes of a string literal. */
#define IMAGE_PUT(image, literal) image_put(image, literal, sizeof(literal) - 1)

static inline uint32_t image_size(const struct image *image)
{
	return (uint32_t)image->bytes.count;
}

void image_put(struct image *image, const void *bytes, size_t size);
void image_put_number(struct image *image, uint64_t number, size_t size);
void image_align(struct image *image, size_t boundary);

/* Put NUMBER, to which the runtime will add what KIND says. */
void image_put_fixed(struct image *image, enum plan_fixup_kind kind, uint64_t number);

/* Put the distance from the end of these 4 bytes: to an OFFSET, or to an ADDRESS in the module. */
void image_put_near(struct image *image, int64_t offset);
void image_put_far(struct image *image, uint64_t address);

/* Make the distance at FIELD lead to OFFSET. */
void image_link(struct image *image, uint32_t field, uint32_t offset);

/* Note that what has been put since START does the program's own work. */
void image_mark_moved(struct image *image, uint32_t start);

/* Begin and end an unwind entry.  In between, say from here on what the code stands for. */
void image_begin_frame(struct image *image);
void image_stand_for(struct image *image, uint64_t address);
void image_stand_for_callee(struct image *image); /* any, at its first instruction */
void image_set_depth(struct image *image, unsigned bytes_below_programs_stack);
void image_end_frame(struct image *image);

/* Put the unwind tables, after all code.  Returns the offset of their index. */
uint32_t image_put_frames(struct image *image);

struct plan_table image_put_table(struct image *image, const void *items, size_t count,
				  size_t item_size);

void image_free(struct image *image);

#endif
