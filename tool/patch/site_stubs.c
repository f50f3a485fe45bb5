#include "tool/patch/site_stubs.h"

/* Saving the flags leaves %rax free. */
static void free_scratch(struct writer *writer)
{
	if (writer->has_dead_register)
		return;
	writer_step_over_red_zone(writer);
	if (!writer->saves_flags)
		PUT_MOVING(writer, "\x50", WORD);
}

static void jump_to_import(struct writer *writer)
{
	const struct slot *slot = AT(writer->code->slots, writer->import->import - 1);

	if (writer->import->reads_slot || !slot->needs_stub) {
		IMAGE_PUT(writer->image, "\xff\x25"); /* jmp *slot(%rip) */
		image_put_far(writer->image, slot->address);
	} else {
		IMAGE_PUT(writer->image, "\xe9");
		image_put_far(writer->image, writer->import->to);
	}
}

static void go_on_to_function(struct writer *writer)
{
	if (!writer->has_dead_register && !writer->saves_flags)
		PUT_MOVING(writer, "\x58", -WORD);
	if (!writer->has_dead_register)
		writer_step_back(writer);
	if (writer->import) {
		jump_to_import(writer);
		return;
	}
	IMAGE_PUT(writer->image, "\xe9");
	if (writer->piece->entry || writer->piece->timed_as)
		image_put_near(writer->image, writer->piece->moved_offset);
	else
		image_put_far(writer->image, writer->piece->start);
}

/* Put a 64-bit OPCODE with MODRM, and the scratch register in whichever of its fields are named. */
static void put_with_scratch(struct writer *writer, uint8_t opcode, unsigned modrm,
			     bool as_register, bool as_base)
{
	const unsigned high = writer->scratch / 8, low = writer->scratch % 8;
	const uint8_t bytes[] = { (uint8_t)(0x48 | high * (4 * as_register + as_base)), opcode,
				  (uint8_t)(modrm | low * (8 * as_register + as_base)) };

	image_put(writer->image, bytes, sizeof bytes);
}

/* What the function's sites share.  The scratch register has the counter's number in the module. */
static void put_miss(struct writer *writer, unsigned depth)
{
	struct image *image = writer->image;

	writer_set_depth(writer, depth);
	put_with_scratch(writer, 0x81, 0xc0, false, true); /* add $first, R */
	image_put_fixed(image, FIXUP_COUNTER, 0);
	if (writer->has_dead_register)
		writer_step_over_red_zone(writer);
	put_with_scratch(writer, 0xff, 0xf0, false, true); /* push R */
	writer_set_depth(writer, writer->depth + WORD);
	IMAGE_PUT(image, "\xff\x15"); /* call *hook(%rip) */
	image_put_near(image, PLAN_SITE_HOOK);
	put_with_scratch(writer, 0x8f, 0xc0, false, true); /* pop R */
	writer_set_depth(writer, writer->depth - WORD);
	if (writer->has_dead_register)
		writer_step_back(writer);
	go_on_to_function(writer);
}

/* An instruction that reads a slot is given another, which has the address of its stub. */
static void begin_stub(struct writer *writer, struct branch *branch)
{
	struct image *image = writer->image;

	writer_set_depth(writer, 0);
	image_align(image, branch->import ? 1 : STUB_ALIGNMENT);
	branch->stub = image_size(image);
	if (branch->reads_slot)
		image_put_fixed(image, FIXUP_IMAGE, branch->stub + WORD);
}

/* Returns the depth of the stack where it goes to the function's miss, whose distance ends it. */
static unsigned put_site_stub(struct writer *writer, struct branch *branch)
{
	struct image *image = writer->image;
	const size_t counter = writer->stubs->sites.count;

	PUSH(writer->stubs->sites,
	     (struct plan_site){ branch->from + branch->size,
				 branch->import ? branch->callee : branch->to });
	begin_stub(writer, branch);
	free_scratch(writer);
	IMAGE_PUT(image, "\x64");
	put_with_scratch(writer, 0x8b, 0x04, true, false); /* mov %fs:table, R */
	IMAGE_PUT(image, "\x25");
	image_put_fixed(image, FIXUP_TLS, 0);
	put_with_scratch(writer, 0x8b, 0x80, true, true); /* mov chunk(R), R */
	image_put_fixed(image, FIXUP_CHUNK, counter / PLAN_CHUNK_COUNTERS * WORD);
	put_with_scratch(writer, 0x23, 0x05, true, false); /* and gate(%rip), R */
	image_put_near(image, PLAN_GATE);
	image_put_number(image, 0x74, 2); /* jz 1f */

	const uint32_t after_test = image_size(image);
	const unsigned depth = writer->depth;

	put_with_scratch(writer, 0xff, 0x80, false, true); /* incq counter(R) */
	image_put_number(image, counter % PLAN_CHUNK_COUNTERS * WORD, 4);
	go_on_to_function(writer);
	*AT(image->bytes, after_test - 1) = (uint8_t)(image_size(image) - after_test);
	writer_set_depth(writer, depth);
	if (writer->scratch >= 8)
		IMAGE_PUT(image, "\x41");
	image_put_number(image, 0xb8 | writer->scratch % 8 | counter << 8,
			 5); /* 1: mov $counter, R */
	IMAGE_PUT(image, "\xe9\0\0\0\0");
	return depth;
}

void site_stubs_put(struct writer *writer, uint64_t target)
{
	LIST(uint32_t) misses = { 0 };
	unsigned depth = 0;

	EACH_BRANCH_TO(branch, writer->code, target) {
		if (branch->use == BRANCH_COUNTED && branch->is_load) {
			begin_stub(writer, branch);
			writer_put_hook_call(writer, branch->callee);
			jump_to_import(writer);
		} else if (branch->use == BRANCH_COUNTED) {
			depth = put_site_stub(writer, branch);
			PUSH(misses, image_size(writer->image) - 4);
		}
	}
	EACH(field, misses)
		image_link(writer->image, *field, image_size(writer->image));
	if (misses.count > 0)
		put_miss(writer, depth);
	free(misses.items);
}
