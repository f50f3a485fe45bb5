#include "tool/patch/moved_code.h"

#include "tool/patch/instruction.h"

/* If the moved INSTRUCTION, which names TO, has a stub, put the distance to that. */
static bool put_link(struct writer *writer, const struct instruction *instruction, uint64_t to)
{
	const struct code *code = writer->code;
	const uint64_t key = to << 32 | instruction->start;
	size_t rank = RANK(code->branches, key);
	const struct branch *branch = rank ? AT(code->branches, rank - 1) : NULL;

	if (!branch || branch->key != key || branch->use == BRANCH_LEFT)
		return false;
	PUSH(writer->links, (struct link){ image_size(writer->image), branch });
	image_put_number(writer->image, 0, 4);
	return true;
}

/* Put the distance of a moved branch. */
static void put_target(struct writer *writer, const struct instruction *instruction)
{
	if (!put_link(writer, instruction, instruction->target))
		image_put_far(writer->image, instruction->target);
}

static void put_copy(struct writer *writer, const struct instruction *instruction)
{
	const ZydisDecodedInstruction *form = &instruction->form;
	struct image *image = writer->image;
	const uint32_t start = image_size(image);
	const size_t field = form->raw.disp.offset;

	if (!instruction->is_rip_relative) {
		image_put(image, instruction->bytes, form->length);
		return;
	}
	image_put(image, instruction->bytes, field);
	if (!put_link(writer, instruction, instruction->operand))
		image_put_fixed(image, FIXUP_DISTANCE, instruction->operand - start - form->length);
	image_put(image, instruction->bytes + field + 4, form->length - field - 4);
}

/*
 * The callee must find the return address that it always did, for exceptions and backtraces.  The
 * call to nowhere keeps the CPU's predictions of the returns after that one right.
 */
static void put_moved_call(struct writer *writer, const struct instruction *instruction)
{
	enum { CALL_TO_JUMP = 0x30 }; /* in the ModRM byte */
	struct image *image = writer->image;

	PUT_MOVING(writer, "\xe8\x01\0\0\0\xcc", WORD);	   /* call 1f; int3 */
	PUT_MOVING(writer, "\x48\x8d\x64\x24\x08", -WORD); /* 1: lea 8(%rsp), %rsp */
	PUT_MOVING(writer, "\xff\x35\0\0\0\0", WORD);	   /* pushq 2f(%rip) */

	const uint32_t jump = image_size(image);

	if (instruction->is_branch) {
		IMAGE_PUT(image, "\xe9");
		put_target(writer, instruction);
	} else {
		put_copy(writer, instruction);
		*AT(image->bytes, jump + instruction->form.raw.modrm.offset) ^= CALL_TO_JUMP;
	}
	image_link(image, jump - 4, image_size(image));
	image_put_fixed(image, FIXUP_ADDRESS, instruction->end); /* 2: */
	writer_set_depth(writer, 0);
}

void moved_code_put(struct writer *writer)
{
	struct image *image = writer->image;
	struct piece *piece = writer->piece;
	struct instruction instruction = { 0 };
	const uint32_t start = image_size(image);

	for (uint64_t at = piece->entry;
	     instruction_at(writer->code, at, piece->moved_end, &instruction);
	     at = instruction.end) {
		EACH_BRANCH_TO(branch, writer->code, at)
			if (branch->use == BRANCH_REDIRECTED)
				branch->stub = image_size(image);
		image_stand_for(image, at);
		if (instruction.is_call) {
			put_moved_call(writer, &instruction);
		} else if (instruction.is_branch) {
			if (instruction.is_jump)
				IMAGE_PUT(image, "\xe9");
			else
				image_put_number(
					image,
					0x800f | (unsigned)instruction_condition(&instruction) << 8,
					2);
			put_target(writer, &instruction);
		} else {
			put_copy(writer, &instruction);
		}
	}
	if (!instruction.is_terminal && !instruction.is_call) {
		image_stand_for(image, piece->moved_end);
		IMAGE_PUT(image, "\xe9");
		image_put_far(image, piece->moved_end);
	}
	image_mark_moved(image, start);
	image_stand_for(image, piece->start);
}
