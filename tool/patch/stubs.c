#include "tool/patch/stubs.h"

#include "tool/patch/instruction.h"
#include "tool/patch/liveness.h"
#include "tool/patch/progress.h"
#include "tool/util/parallel.h"

enum { RAX = 0, RED_ZONE = 128, WORD = 8, STUB_ALIGNMENT = 16 };

/* A distance in moved code that leads to the stub of its branch, which may not be written yet. */
struct link {
	uint32_t field;
	const struct branch *branch;
};

struct writer {
	struct stubs *stubs;
	struct image *image;
	struct code *code;
	LIST(struct link) links;

	/* Of the function whose stubs are being written. */
	struct piece *piece;
	const struct branch *import; /* or a branch to the import whose are */
	bool saves_flags, has_dead_register;
	unsigned scratch, depth;
};

/* Put an instruction that moves the stack pointer down by CHANGE. */
#define PUT_MOVING(writer, literal, change)                                                        \
	do {                                                                                       \
		IMAGE_PUT((writer)->image, literal);                                               \
		set_depth(writer, (writer)->depth + (unsigned)(change));                           \
	} while (0)

static void set_depth(struct writer *writer, unsigned depth)
{
	if (depth != writer->depth)
		image_set_depth(writer->image, depth);
	writer->depth = depth;
}

static void step_over_red_zone(struct writer *writer)
{
	if (writer->import) /* No caller leaves anything there for another file's function. */
		return;
	PUT_MOVING(writer, "\x48\x8d\x64\x24\x80", RED_ZONE); /* lea -128(%rsp), %rsp */
	if (writer->saves_flags) {
		PUT_MOVING(writer, "\x50", WORD);	      /* push %rax */
		IMAGE_PUT(writer->image, "\x9f\x0f\x90\xc0"); /* lahf; seto %al */
		PUT_MOVING(writer, "\x50", WORD);
	}
}

static void step_back(struct writer *writer)
{
	if (writer->import)
		return;
	if (writer->saves_flags) {
		PUT_MOVING(writer, "\x58", -WORD);	  /* pop %rax */
		IMAGE_PUT(writer->image, "\x04\x7f\x9e"); /* add $127, %al, to overflow; sahf */
		PUT_MOVING(writer, "\x58", -WORD);
	}
	PUT_MOVING(writer, "\x48\x8d\xa4\x24\x80\0\0\0", -RED_ZONE); /* lea 128(%rsp), %rsp */
}

/* Count a call of CALLEE, from wherever the return address says. */
static void put_hook_call(struct writer *writer, uint64_t callee)
{
	struct image *image = writer->image;

	step_over_red_zone(writer);
	PUT_MOVING(writer, "\x41\x53", WORD); /* push %r11 */
	IMAGE_PUT(image, "\xff\xb4\x24");     /* pushq depth(%rsp): the caller */
	image_put_number(image, writer->depth, 4);
	set_depth(writer, writer->depth + WORD);
	IMAGE_PUT(image, "\xff\x15"); /* call *hook(%rip) */
	image_put_near(image, PLAN_ENTRY_HOOK);
	PUSH(writer->stubs->entries, (struct plan_entry){ image_size(image), (uint32_t)callee });
	PUT_MOVING(writer, "\x41\x5b", -WORD); /* pop %r11 */
	PUT_MOVING(writer, "\x41\x5b", -WORD);
	step_back(writer);
}

static void put_entry_stub(struct writer *writer)
{
	struct stubs *stubs = writer->stubs;
	const struct piece *piece = writer->piece;

	PUSH(stubs->edits[EDIT_JUMP],
	     (struct plan_edit){ (uint32_t)(piece->hop ? piece->hop : piece->entry),
				 image_size(writer->image) });
	if (piece->hop)
		PUSH(stubs->edits[EDIT_SHORT_JUMP],
		     (struct plan_edit){ (uint32_t)piece->entry, (uint32_t)piece->hop });
	if (writer->code->counts)
		put_hook_call(writer, piece->start);
}

/* Every way into a timed function ends here.  features/latency/x86_64/ has the hook. */
static void put_timing_stub(struct writer *writer)
{
	struct image *image = writer->image;

	step_over_red_zone(writer);
	PUT_MOVING(writer, "\x41\x53", WORD); /* push %r11 */
	IMAGE_PUT(image, "\x4c\x8d\x9c\x24"); /* lea depth(%rsp), %r11: the frame */
	image_put_number(image, writer->depth, 4);
	PUT_MOVING(writer, "\x41\x53", WORD);
	IMAGE_PUT(image, "\x41\xbb"); /* mov $function, %r11d */
	image_put_fixed(image, FIXUP_TIMED, writer->piece->timed_as);
	IMAGE_PUT(image, "\xff\x15"); /* call *hook(%rip) */
	image_put_near(image, PLAN_TIMING_HOOK);
	PUT_MOVING(writer, "\x41\x5b", -WORD); /* pop %r11 */
	PUT_MOVING(writer, "\x41\x5b", -WORD);
	step_back(writer);
	if (!writer->piece->entry) {
		IMAGE_PUT(image, "\xe9");
		image_put_far(image, writer->piece->start);
	}
}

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
	set_depth(writer, 0);
}

static void put_moved_code(struct writer *writer)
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

/* Saving the flags leaves %rax free. */
static void free_scratch(struct writer *writer)
{
	if (writer->has_dead_register)
		return;
	step_over_red_zone(writer);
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
		step_back(writer);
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

	set_depth(writer, depth);
	put_with_scratch(writer, 0x81, 0xc0, false, true); /* add $first, R */
	image_put_fixed(image, FIXUP_COUNTER, 0);
	if (writer->has_dead_register)
		step_over_red_zone(writer);
	put_with_scratch(writer, 0xff, 0xf0, false, true); /* push R */
	set_depth(writer, writer->depth + WORD);
	IMAGE_PUT(image, "\xff\x15"); /* call *hook(%rip) */
	image_put_near(image, PLAN_SITE_HOOK);
	put_with_scratch(writer, 0x8f, 0xc0, false, true); /* pop R */
	set_depth(writer, writer->depth - WORD);
	if (writer->has_dead_register)
		step_back(writer);
	go_on_to_function(writer);
}

/* An instruction that reads a slot is given another, which has the address of its stub. */
static void begin_stub(struct writer *writer, struct branch *branch)
{
	struct image *image = writer->image;

	set_depth(writer, 0);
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
	set_depth(writer, depth);
	if (writer->scratch >= 8)
		IMAGE_PUT(image, "\x41");
	image_put_number(image, 0xb8 | writer->scratch % 8 | counter << 8,
			 5); /* 1: mov $counter, R */
	IMAGE_PUT(image, "\xe9\0\0\0\0");
	return depth;
}

static void put_site_stubs(struct writer *writer, uint64_t target)
{
	LIST(uint32_t) misses = { 0 };
	unsigned depth = 0;

	EACH_BRANCH_TO(branch, writer->code, target) {
		if (branch->use == BRANCH_COUNTED && branch->is_load) {
			begin_stub(writer, branch);
			put_hook_call(writer, branch->callee);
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

static void put_function(struct writer *writer, struct piece *piece)
{
	const unsigned dead = piece->dead;

	writer->piece = piece;
	writer->saves_flags = !(dead & LIVENESS_FLAGS);
	writer->has_dead_register = dead > LIVENESS_FLAGS;
	writer->scratch = writer->has_dead_register ? (unsigned)__builtin_ctz(dead) : RAX;
	image_align(writer->image, STUB_ALIGNMENT);
	image_begin_frame(writer->image);
	image_stand_for(writer->image, piece->start);
	if (piece->entry)
		put_entry_stub(writer);
	piece->moved_offset = image_size(writer->image);
	if (piece->timed_as)
		put_timing_stub(writer);
	if (piece->entry)
		put_moved_code(writer);
	if (piece->site_count && writer->code->counts)
		put_site_stubs(writer, piece->start);
	else
		EACH_BRANCH_TO(branch, writer->code, piece->start)
			if (branch->use == BRANCH_COUNTED)
				branch->stub = piece->moved_offset;
	image_end_frame(writer->image);
}

/* The callee is out of sight, so every register is kept.  The loader's binding keeps no flags. */
static void put_import(struct writer *writer, const struct branch *first)
{
	writer->import = first;
	writer->saves_flags = writer->has_dead_register = false;
	writer->scratch = RAX;
	image_begin_frame(writer->image);
	image_stand_for_callee(writer->image);
	put_site_stubs(writer, first->to);
	image_end_frame(writer->image);
}

static void find_dead(void *context, size_t position)
{
	const struct code *code = context;
	struct piece *piece = AT(code->pieces, position);

	if (piece->entry || piece->site_count || piece->timed_as)
		piece->dead = liveness_dead_at(code, piece->start);
}

static int compare_edits(const void *left, const void *right)
{
	return ORDER(((const struct plan_edit *)left)->address,
		     ((const struct plan_edit *)right)->address);
}

void stubs_write(struct stubs *stubs, struct code *code)
{
	struct writer writer = { .stubs = stubs, .image = &stubs->image, .code = code };

	parallel_for(code->pieces.count, find_dead, code);
	image_put(writer.image, (uint8_t[PLAN_CODE]){ 0 }, PLAN_CODE);
	EACH(piece, code->pieces) {
		if (piece->entry || piece->site_count)
			put_function(&writer, piece);
		progress_add(piece->end - piece->start);
	}
	EACH(branch, code->branches)
		if (branch->import && branch->use == BRANCH_COUNTED && !branch->stub)
			put_import(&writer, branch);
	EACH(link, writer.links)
		image_link(writer.image, link->field, link->branch->stub);
	EACH(branch, code->branches)
		if (branch->use != BRANCH_LEFT && !branch->is_moved)
			PUSH(stubs->edits[EDIT_DISTANCE],
			     (struct plan_edit){ branch->from + branch->size - 4, branch->stub });
	for (int kind = 0; kind < EDIT_KINDS; kind++)
		SORT(stubs->edits[kind], compare_edits);
	free(writer.links.items);
}

void stubs_free(struct stubs *stubs)
{
	image_free(&stubs->image);
	free(stubs->sites.items);
	free(stubs->entries.items);
	for (int kind = 0; kind < EDIT_KINDS; kind++)
		free(stubs->edits[kind].items);
}
