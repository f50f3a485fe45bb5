/* gmon plan: which of a program's functions gmon run --count can count, and the plan for doing so.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/elf/symbols.h"
#include "tool/model/coverage.h"
#include "tool/model/timed_names.h"
#include "tool/patch/cache.h"
#include "tool/patch/planner.h"
#include "tool/patch/progress.h"
#include "tool/report/grid.h"
#include "tool/run/run.h"
#include "tool/util/file.h"
#include "tool/util/json.h"
#include "tool/util/parallel.h"

/* Allocated, with its *SIZE.  If the file cannot be read, the plan says so and *IS_LASTING is
 * false. */
static struct plan_header *make_plan(const char *path, struct plan_request *request, size_t *size,
				     bool *is_lasting)
{
	struct plan_header header = { 0 };
	char *bytes = NULL;
	FILE *body = allocated(open_memstream(&bytes, size));
	uint64_t modified;
	int fd = file_open_regular(path, &modified);

	fwrite(&header, sizeof header, 1, body);
	*is_lasting = fd >= 0;
	if (fd < 0) {
		snprintf(header.refusal, sizeof header.refusal, "it cannot be read: %s",
			 errno == EINVAL ? "not a regular file" : strerror(errno));
	} else {
		elf_version(EV_CURRENT);

		Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

		planner_run(elf, request, &header, body);
		elf_end(elf);
		close(fd);
	}
	if (fclose(body) != 0)
		fail("out of memory");

	struct plan_header *plan = memcpy(allocated(bytes), &header, sizeof header);

	memcpy(plan->magic, PLAN_MAGIC, sizeof plan->magic);
	plan->checksum = plan_whole_checksum(plan, *size);
	return plan;
}

/* A build starts many processes of one program at once, and one plan serves them all. */
static struct plan_header *make_and_keep(const char *path, struct plan_request *request,
					 const char *kept, bool *is_kept)
{
	const int lock = *kept ? cache_lock(kept) : -1;
	struct plan_header *plan = *kept ? cache_read(kept) : NULL;
	size_t size;
	bool is_lasting;

	*is_kept = plan;
	if (!plan) {
		plan = make_plan(path, request, &size, &is_lasting);
		*is_kept = *kept && is_lasting && cache_store(kept, plan);
	}
	cache_unlock(kept, lock);
	return plan;
}

struct wanted_plan {
	uint64_t rank; /* the largest first, so that the CPUs finish together */
	const char *kept, *path;
};

static void keep_one(void *plans, size_t position)
{
	static atomic_bool is_full;
	const struct wanted_plan *wanted = (const struct wanted_plan *)plans + position;
	bool is_kept = false;

	if (!is_full)
		free(make_and_keep(wanted->path, &(struct plan_request){ 0 }, wanted->kept,
				   &is_kept));
	if (!is_kept)
		is_full = true;
}

static int fill_cache(char **pairs)
{
	LIST(struct wanted_plan) plans = { 0 };
	uint64_t code_bytes = 0;

	for (; pairs[0] && pairs[1]; pairs += 2) {
		const uint64_t size = progress_code_size(pairs[1]);

		PUSH(plans, (struct wanted_plan){ ~size, pairs[0], pairs[1] });
		code_bytes += size;
	}
	if (pairs[0] || plans.count == 0)
		command_misused(&plan_command,
				"--for-cache takes pairs of a plan's file and a program");
	SORT_BY_KEY(plans);
	progress_begin(AT(plans, 0)->path, plans.count, code_bytes);
	parallel_for(plans.count, keep_one, plans.items);
	progress_end();
	free(plans.items);
	return STATUS_OK;
}

static struct coverage coverage_of_plan(const struct plan_header *plan)
{
	const struct plan_inexact *inexact =
		(const struct plan_inexact *)((const char *)(plan + 1) + plan->inexact.offset);
	struct coverage coverage = { .functions = plan->function_count,
				     .exact = plan->function_count - plan->inexact.count,
				     .code_bytes = plan->code_bytes,
				     .unknown_bytes = plan->unknown_bytes };

	for (uint32_t i = 0; i < plan->inexact.count; i++)
		coverage_add_inexact(&coverage, inexact[i]);
	return coverage;
}

static void put_inexact(const struct coverage *coverage, const char *path, struct grid *grid,
			struct json *json)
{
	struct binary binary;

	binary_open(&binary, path, "");

	symbol_list symbols = symbols_read(&binary);

	EACH(inexact, coverage->inexact) {
		const struct symbol *symbol = symbols_find(&symbols, inexact->function);
		const char *count = inexact->is_lower_bound ? "lower bound" : "absent";
		const char *why = coverage_obstacle(coverage, inexact->function);
		char *name = symbols_readable_name(
			symbol && symbol->start == inexact->function
				? symbol
				: &(struct symbol){ .start = inexact->function },
			basename(path));

		if (json) {
			json_open(json, NULL, '{');
			json_text(json, "name", name);
			json_count(json, "address", inexact->function);
			json_text(json, "calls_mark", count);
			json_text(json, "calls_obstacle", why);
			json_close(json, '}');
			free(name);
		} else {
			grid_put(grid, format_string("%s", count));
			grid_put(grid, format_string("%s", why));
			grid_put(grid, name);
		}
	}
	free(symbols.items);
	binary_close(&binary);
}

static void print_json(const struct plan_header *plan, const struct coverage *coverage,
		       const char *path)
{
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_count(&json, "functions", coverage->functions);
	json_count(&json, "exact", coverage->exact);
	json_count(&json, "code_bytes", coverage->code_bytes);
	json_count(&json, "unknown_bytes", coverage->unknown_bytes);
	json_count(&json, "call_sites", plan->sites.count);
	json_count(&json, "entries", plan->entries.count);
	json_count(&json, "stub_bytes", plan->image_size);
	json_open(&json, "inexact", '[');
	if (coverage->inexact.count > 0)
		put_inexact(coverage, path, NULL, &json);
	json_close(&json, ']');
	json_close(&json, '}');
}

static void print_text(const struct plan_header *plan, const struct coverage *coverage,
		       const char *path)
{
	struct grid grid = { 0 };

	if (plan->has_only_imports) {
		grid_print_paragraph("Only its calls into libraries will be patched, at %" PRIu32
				     " places; -pg counts those of its own functions.",
				     plan->sites.count + plan->entries.count);
		return;
	}

	char *unknown = coverage_describe_unknown(coverage);

	grid_print_paragraph("Counts will be exact for %" PRIu64 " of %" PRIu64
			     " functions, by patching %" PRIu32 " call sites and %" PRIu32
			     " entries%s.",
			     coverage->exact, coverage->functions, plan->sites.count,
			     plan->entries.count, unknown);
	free(unknown);
	if (coverage->inexact.count == 0)
		return;
	grid_add_column(&grid, "count", COLUMN_WORDS);
	grid_add_column(&grid, "why", COLUMN_WORDS);
	grid_add_column(&grid, "function", COLUMN_NAME);
	put_inexact(coverage, path, &grid, NULL);
	putchar('\n');
	grid_print(&grid);
}

static int run(int count, char **arguments)
{
	const char *as_json = NULL, *kept = NULL, *only_imports = NULL, *timing = NULL,
		   *only_timing = NULL, *for_cache = NULL;
	const struct flag flags[] = {
		{ "json", 0, NULL, "print JSON", &as_json },
		{ "for-runtime", 0, "FILE", "print the plan itself, and keep it in FILE", &kept },
		{ "for-cache", 0, NULL, "take pairs of FILE and PROGRAM, and only keep the plans",
		  &for_cache },
		{ "imports", 0, NULL, "plan only for its calls into libraries", &only_imports },
		{ "timing", 0, "REQUEST", "for the runtime: time what gmon run asks for", &timing },
		{ "only-timing", 0, NULL, "for the runtime: count no calls", &only_timing },
		{ 0 },
	};
	char **operands = command_parse(&plan_command, flags, count, arguments, false);

	if (for_cache)
		return fill_cache(operands);
	if (!operands[0] || operands[1])
		command_misused(&plan_command, "name one program or library");

	char *found = access(*operands, F_OK) == 0 ? NULL : run_find_program(*operands);
	const char *path = found ? found : *operands;
	bool is_kept;
	struct plan_request request = { .only_imports = only_imports,
					.only_timing = kept && only_timing,
					.is_timing = kept && timing };

	if (request.is_timing)
		timed_names_fill_request(&request, timing, path);
	progress_begin(path, 1, progress_code_size(path));

	struct plan_header *plan = make_and_keep(path, &request, kept ? kept : "", &is_kept);
	struct coverage coverage = coverage_of_plan(plan);

	progress_end();
	if (kept) {
		fwrite(plan, 1, plan_size(plan), stdout);
	} else if (*plan->refusal) {
		fail("no plan for %s: %s", path, plan->refusal);
	} else {
		(as_json ? print_json : print_text)(plan, &coverage, path);
	}
	coverage_free(&coverage);
	free(request.timed.items);
	free(plan);
	free(found);
	return STATUS_OK;
}

const struct command plan_command = {
	"plan",
	"[OPTION...] PROGRAM|LIBRARY",
	"Show which functions 'gmon run --count' can count exactly",
	"  gmon plan ./app\n"
	"  gmon plan --json /usr/lib/x86_64-linux-gnu/libz.so.1\n",
	run,
};
