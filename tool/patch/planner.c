#include "tool/patch/planner.h"

#include "tool/patch/choose.h"
#include "tool/patch/imports.h"
#include "tool/patch/runtimes.h"
#include "tool/patch/stubs.h"
#include "tool/patch/survey.h"
#include "tool/patch/timing.h"

/* The second is all that a fixup's offset can say. */
enum { MOST_TEXT = 256 * 1024 * 1024, LARGEST_IMAGE = 1 << 29 };

static uint64_t checksum_of_text(Elf *elf)
{
	size_t size = 0;
	const char *file = elf_rawfile(elf, &size);
	GElf_Phdr segment;
	uint64_t sum = 0;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_flags & PF_R &&
		    segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset)
			sum = plan_checksum(sum, file + segment.p_offset, segment.p_filesz);
	return sum;
}

static int compare_inexact(const void *left, const void *right)
{
	return ORDER(((const struct plan_inexact *)left)->function,
		     ((const struct plan_inexact *)right)->function);
}

static void put_coverage(struct code *code, struct plan_header *header, struct image *image)
{
	LIST(struct plan_inexact) inexact = { 0 };

	EACH(section, code->sections)
		header->code_bytes += section->is_text ? (uint32_t)section->size : 0;
	header->unknown_bytes = (uint32_t)code->unknown_bytes;
	EACH(piece, code->pieces) {
		header->function_count += piece->is_function || piece->is_unsure;
		if (piece->obstacle)
			PUSH(inexact,
			     (struct plan_inexact){ (uint32_t)piece->start, piece->obstacle,
						    piece->site_count > 0 || piece->entry });
	}
	SORT_BY_KEY(code->strays);
	EACH(stray, code->strays) {
		if (stray > code->strays.items && stray[-1] == *stray)
			continue;
		header->function_count++;
		PUSH(inexact, (struct plan_inexact){ (uint32_t)*stray, OBSTACLE_NO_BOUNDS, false });
	}
	SORT(inexact, compare_inexact);
	header->inexact = image_put_table(image, inexact.items, inexact.count, ITEM_SIZE(inexact));
	free(inexact.items);
}

static void put_items(FILE *body, const void *items, size_t count, size_t item_size)
{
	if (count > 0)
		fwrite(items, item_size, count, body);
}

#define PUT_TABLE(image, list) image_put_table(image, (list).items, (list).count, ITEM_SIZE(list))
#define PUT_LIST(body, list) put_items(body, (list).items, (list).count, ITEM_SIZE(list))

static const char *put_plan(struct code *code, struct stubs *stubs, struct plan_header *header,
			    FILE *body)
{
	struct image *image = &stubs->image;
	struct plan_header whole = { .text_checksum = checksum_of_text(code->elf),
				     .knows_returns = header->knows_returns,
				     .has_only_imports = !code->counts };
	bool has_own = false;

	EACH(piece, code->pieces) {
		has_own |= piece->entry || piece->site_count;
		whole.timed_count += piece->timed_as != 0;
	}
	header->needs_none = !code->counts ? image->rows.count == 0
					   : !has_own && code->high - code->low < START_UP_CODE;
	if (header->needs_none)
		return code->uses_pg ? "it was compiled with -pg, which counts its calls already"
				     : "it has no code of its own";
	if (!has_own && code->counts)
		return "no function's bounds are known: it has no symbols and no unwind tables";
	whole.unwind_index = image_put_frames(image);
	whole.sites = PUT_TABLE(image, stubs->sites);
	whole.entries = PUT_TABLE(image, stubs->entries);
	whole.moved = PUT_TABLE(image, image->moved);
	whole.imports = imports_put_table(code, image);
	if (code->counts)
		put_coverage(code, &whole, image);
	if (image->bytes.count >= LARGEST_IMAGE)
		return "its stubs would take more than 512 MiB";
	whole.image_size = image_size(image);
	whole.fixup_count = (uint32_t)image->fixups.count;
	for (int kind = 0; kind < EDIT_KINDS; kind++)
		whole.edit_counts[kind] = (uint32_t)stubs->edits[kind].count;

	/* A stream in memory then grows once, and does not copy itself at each doubling. */
	const long size = (long)(plan_size(&whole) - sizeof whole);

	if (fseek(body, size, SEEK_CUR) == 0)
		fseek(body, -size, SEEK_CUR);
	PUT_LIST(body, image->bytes);
	PUT_LIST(body, image->fixups);
	for (int kind = 0; kind < EDIT_KINDS; kind++)
		PUT_LIST(body, stubs->edits[kind]);
	*header = whole;
	return NULL;
}

static const char *plan_code(struct code *code, struct plan_request *request,
			     struct plan_header *header, FILE *body)
{
	struct stubs stubs = { 0 };
	const char *refusal = runtimes_refusal(code);

	header->knows_returns = request->is_timing && runtimes_know_returns(code);
	header->needs_none = request->only_timing && request->timed.count == 0;
	if (header->needs_none)
		return "it has none of the functions";
	if (header->knows_returns && request->only_timing)
		return "it holds V8, LuaJIT or HotSpot, which must see where their calls return to";
	if (header->knows_returns)
		request->timed.count = 0;
	if (refusal)
		return refusal;
	if (code->high - code->low > MOST_TEXT)
		return "it has more than 256 MiB of code";
	survey_unwind_entries(code);
	survey_bounds(code);
	code->counts = !code->uses_pg && !request->only_timing;
	imports_find(code);
	survey_instructions(code);
	survey_parts(code);
	if (!request->only_timing)
		imports_choose(code);
	timing_mark(code, request);
	choose_patches(code);
	timing_settle(code, request);
	stubs_write(&stubs, code);
	refusal = put_plan(code, &stubs, header, body);
	stubs_free(&stubs);
	return refusal;
}

void planner_run(Elf *elf, struct plan_request *request, struct plan_header *header, FILE *body)
{
	struct code code;
	const char *refusal = code_open(&code, elf);

	code.uses_pg = request->only_imports;
	if (refusal || (refusal = plan_code(&code, request, header, body)))
		snprintf(header->refusal, sizeof header->refusal, "%s", refusal);
	code_close(&code);
}
