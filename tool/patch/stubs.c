#include "tool/patch/stubs.h"

#include "tool/patch/liveness.h"
#include "tool/patch/moved_code.h"
#include "tool/patch/progress.h"
#include "tool/patch/site_stubs.h"
#include "tool/util/parallel.h"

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
		writer_put_hook_call(writer, piece->start);
}

/* Every way into a timed function ends here.  features/latency/x86_64/ has the hook. */
static void put_timing_stub(struct writer *writer)
{
	struct image *image = writer->image;

	writer_step_over_red_zone(writer);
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
	writer_step_back(writer);
	if (!writer->piece->entry) {
		IMAGE_PUT(image, "\xe9");
		image_put_far(image, writer->piece->start);
	}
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
		moved_code_put(writer);
	if (piece->site_count && writer->code->counts)
		site_stubs_put(writer, piece->start);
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
	site_stubs_put(writer, first->to);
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
