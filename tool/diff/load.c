/* Finding the runs that are to be compared, and summing each by the functions that they share. */
#include "tool/diff/diff.h"

#include <dirent.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tool/diff/imports.h"
#include "tool/figures/explain.h"
#include "tool/figures/unreliable.h"
#include "tool/load/load.h"
#include "tool/model/match.h"

/* The CPU clock is exact, but a very short run varies as much as if it were sampled this finely. */
#define CLOCK_GRAIN_SECONDS 0.0005

/* Paused time is sampled, so a pause below either of these may not show in another run. */
#define NOTABLE_PAUSE 0.05
enum { NOTABLE_PAUSED_SAMPLES = 5 };

static void add_run(struct comparison *comparison, enum side side, char *path, char *program)
{
	PUSH(comparison->runs,
	     (struct compared_run){ .path = path, .program = program, .side = side });
	comparison->run_counts[side]++;
}

static bool holds_a_run(const char *path)
{
	string_list files = { 0 };
	bool holds = input_list_directory(path, DETAIL_SUFFIX, &files) && files.count > 0;

	strings_free(&files);
	return holds;
}

/* PATH is a run, or a directory of runs. */
static void add_path(struct comparison *comparison, enum side side, char *path, char *program)
{
	size_t known = comparison->runs.count;
	struct dirent **entries = NULL;
	int count = holds_a_run(path) ? 0 : scandir(path, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *inner = format_string("%s/%s", path, name);

		if (name[0] != '.' && holds_a_run(inner))
			add_run(comparison, side, inner, program);
		else
			free(inner);
		free(entries[i]);
	}
	free(entries);
	if (comparison->runs.count == known)
		add_run(comparison, side, path, program);
}

/* Whether PATH is where gmon run has set aside an earlier run of the directory CURRENT. */
static bool is_set_aside_from(const char *path, const char *current)
{
	size_t length = strlen(current);

	return strncmp(path, current, length) == 0 && strcmp(path + length, ".old") == 0;
}

/* A pattern such as base.* also matches what an earlier series left, perhaps of another build. */
static void drop_extra_runs(struct comparison *comparison, enum side side)
{
	size_t first = comparison->runs.count - comparison->run_counts[side], kept = first;
	string_list paths = { 0 };

	for (size_t i = first; i < comparison->runs.count; i++) {
		const char *path = AT(comparison->runs, i)->path;
		char *real = realpath(path, NULL);

		PUSH(paths, real ? real : format_string("%s", path));
	}
	for (size_t i = 0; i < paths.count; i++) {
		struct compared_run run = *AT(comparison->runs, first + i);
		const char *reason = NULL;

		for (size_t j = 0; j < paths.count; j++) {
			if (j < i && strcmp(paths.items[i], paths.items[j]) == 0)
				reason = "it is named twice";
			else if (is_set_aside_from(paths.items[i], paths.items[j]))
				reason = "a later run has taken its place";
		}
		if (reason)
			warnings_add(&comparison->warnings, "run-left-out", "%s is left out: %s",
				     run.path, reason);
		else
			*AT(comparison->runs, kept++) = run;
	}
	comparison->runs.count = kept;
	comparison->run_counts[side] = kept - first;
	strings_free(&paths);
}

/* Returns the program that was named among the OPERANDS, or else PROGRAM. */
static char *add_side(struct comparison *comparison, enum side side, char **operands, size_t count,
		      char *program)
{
	for (size_t i = 0; i < count; i++)
		if (input_is_elf(operands[i]))
			program = operands[i];
	for (size_t i = 0; i < count; i++) {
		if (access(operands[i], F_OK) == 0) {
			if (!input_is_elf(operands[i]))
				add_path(comparison, side, operands[i], program);
			continue;
		}
		for (char *rest = operands[i], *path; (path = strsep(&rest, ","));)
			add_path(comparison, side, path, program);
	}
	drop_extra_runs(comparison, side);
	return program;
}

void diff_add_runs(struct comparison *comparison, const struct command *command, char **operands)
{
	size_t count = 0, border = SIZE_MAX;

	for (; operands[count]; count++)
		if (strcmp(operands[count], "vs") == 0)
			border = count;
	if (border != SIZE_MAX) {
		char *program = add_side(comparison, BEFORE, operands, border, NULL);

		add_side(comparison, AFTER, operands + border + 1, count - border - 1, program);
		if (!comparison->run_counts[BEFORE] || !comparison->run_counts[AFTER])
			command_misused(command, "name at least one run on each side of 'vs'");
		return;
	}

	char *program = count > 0 && input_is_elf(operands[0]) ? (count--, *operands++) : NULL;
	static char last[] = USUAL_DIRECTORY, earlier[] = USUAL_DIRECTORY ".old";
	char *sides[] = { count > 0 ? operands[0] : earlier, count > 1 ? operands[1] : last };

	if (count > 2 || input_is_elf(sides[BEFORE]) || input_is_elf(sides[AFTER]))
		command_misused(command, "with more than two operands, put 'vs' between those "
					 "before and those after");
	add_side(comparison, BEFORE, &sides[BEFORE], 1, program);
	add_side(comparison, AFTER, &sides[AFTER], 1, program);
}

static void require_one_clock(struct comparison *comparison)
{
	const char *paths[2] = { 0 }; /* by whether it has the wall clock */

	EACH(run, comparison->runs)
		EACH(process, run->profile.processes)
			if (process->is_selected)
				paths[process->numbers[PROCESS_WALL_CLOCK] != 0] = run->path;
	if (paths[false] && paths[true])
		fail("%s has CPU time and %s has wall time, which cannot be compared; record both "
		     "with the same --clock",
		     paths[false], paths[true]);
	comparison->is_wall_clock = paths[true];
}

static void choose(struct comparison *comparison, const struct compared_run *run)
{
	const struct profile *profile = &run->profile;
	bool *modules = table_take_modules(profile, comparison->modules);
	bool *functions =
		comparison->functions ? match_functions(profile, comparison->functions) : NULL;

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = &profile->functions.items[i];
		struct change *change = AT(comparison->changes, run->change_of_function[i]);

		change->is_chosen |= modules[function->module] && (!functions || functions[i]);
	}
	free(modules);
	free(functions);
}

/* gcc splits f into a head and f.part.0, and each calls the hook, though f was called once. */
static bool is_within_one_call(const struct compared_run *run, const struct arc *arc)
{
	const struct function *functions = run->profile.functions.items;

	return run->change_of_function[arc->caller.function] ==
		       run->change_of_function[arc->callee.function] &&
	       strstr(functions[arc->callee.function].name, ".part.") &&
	       !strstr(functions[arc->caller.function].name, ".part.");
}

/* Let one function stand for all those of its change, so that a stack with two counts once. */
static uint32_t *join_functions(const struct comparison *comparison, struct compared_run *run)
{
	struct profile *profile = &run->profile;
	uint32_t *stand_ins = allocate(comparison->changes.count, sizeof *stand_ins);

	for (uint32_t i = 0; i < profile->functions.count; i++)
		stand_ins[run->change_of_function[i]] = i;
	EACH(frame, profile->frames) {
		uint32_t change = run->change_of_function[frame->at.function];

		AT(comparison->changes, change)->has_inlined_part |=
			profile->functions.items[frame->at.function].is_inlined;
		frame->at.function = stand_ins[change];
	}
	EACH(arc, profile->arcs) {
		if (is_within_one_call(run, arc))
			arc->count = 0;
		arc->callee.function = stand_ins[run->change_of_function[arc->callee.function]];
	}
	return stand_ins;
}

static double clock_seconds(const struct balance *balance)
{
	return balance->cpu - balance->profiler - balance->paused;
}

/* The kernel's clock is far more precise than the samples, where it measures the same thing. */
static bool clock_applies(const struct comparison *comparison, const struct compared_run *run)
{
	return !comparison->is_wall_clock && !comparison->selection.thread &&
	       comparison->has_totals && clock_seconds(&run->quality.balance) > 0;
}

static struct time clock_time(const struct compared_run *run)
{
	const struct balance *balance = &run->quality.balance;

	return (struct time){ .all = clock_seconds(balance),
			      .variance = clock_seconds(balance) * CLOCK_GRAIN_SECONDS +
					  balance->profiler / (double)run->profile.rate };
}

static void sum_run(struct comparison *comparison, size_t position)
{
	struct compared_run *run = AT(comparison->runs, position);
	uint32_t *stand_ins = join_functions(comparison, run);
	struct summary summary = summary_sum(&run->profile);

	unreliable_mark(&summary, &run->profile);
	for (uint32_t i = 0; i < run->profile.functions.count; i++) {
		struct change *change = AT(comparison->changes, run->change_of_function[i]);

		if (stand_ins[run->change_of_function[i]] == i)
			change->by_run[position] = summary.functions[i];
		change->is_unreliable |= summary.functions[i].is_unreliable;
		change->lacks_counts |= !module_of(&run->profile, i)->has_calls ||
					exactness_of(&run->profile, i) != CALLS_EXACT;
	}
	run->time = summary.time;
	run->quality = quality_of(&run->profile, &summary, !comparison->selection.thread);

	struct time time = run->time;

	if (clock_applies(comparison, run))
		time = clock_time(run);
	else if (run->quality.unreliable > interval_half_width(time, time, run->profile.rate))
		comparison->whole.is_unreliable = true;
	comparison->whole.by_run[position] =
		(struct figures){ .self = time, .total = time, .calls = summary.calls };
	free(stand_ins);
	summary_free(&summary);
}

static void add_warnings(struct comparison *comparison, struct compared_run *run)
{
	warning_list own = { 0 };

	EACH(warning, run->profile.run_warnings)
		if (strcmp(warning->kind, "earlier-run") == 0 &&
		    (comparison->limits.calls >= 0 || comparison->limits.time >= 0))
			fail("the limits cannot be checked: %s: %s", run->path, warning->message);
	explain_add_warnings(&own, &run->profile);
	EACH(warning, own)
		warnings_add(&comparison->warnings, warning->kind, "%s: %s", run->path,
			     warning->message);
	warnings_free(&own);
}

/* A run whose samples were skewed may have missed a function altogether, and then cannot mark it.
 */
static void mark_missed_functions(struct comparison *comparison)
{
	EACH(change, comparison->changes) {
		double most = 0;

		for (size_t i = 0; i < comparison->runs.count; i++)
			most = fmax(most, change->by_run[i].total.all);
		for (size_t i = 0; i < comparison->runs.count; i++) {
			const struct quality *quality = &AT(comparison->runs, i)->quality;

			change->is_unreliable |=
				change->by_run[i].total.all == 0 && most > 0 &&
				quality->unreliable > fmax(most / 2, quality->balance.cpu / 100);
		}
	}
}

/* A run that was paused where another was not has recorded less of the same work. */
static void check_pauses(struct comparison *comparison)
{
	const char *paused = NULL, *whole = NULL;
	char *problem = NULL;

	EACH(run, comparison->runs) {
		const struct balance *balance = &run->quality.balance;

		if (balance->paused == 0)
			whole = run->path;
		else if (balance->sampled == 0 && !problem)
			problem =
				format_string("%s was paused while the program worked", run->path);
		else if (balance->paused >= NOTABLE_PAUSE * balance->cpu &&
			 balance->paused * (double)run->profile.rate >= NOTABLE_PAUSED_SAMPLES)
			paused = run->path;
	}
	if (paused && whole && !problem)
		problem = format_string("%s was paused for a part of its run, and %s was not",
					paused, whole);
	if (problem && (comparison->limits.calls >= 0 || comparison->limits.time >= 0))
		fail("the limits cannot be checked: %s", problem);
	if (problem)
		warnings_add(&comparison->warnings, "paused", "the runs recorded unlike work: %s",
			     problem);
	free(problem);
}

/* Counts are compared only if every run has them, and none has lost any. */
static void check_counts(struct comparison *comparison)
{
	const char *without = NULL, *inexact = NULL;
	bool has_any = false, is_coarse = false;

	for (size_t i = 0; i < comparison->runs.count; i++) {
		const struct compared_run *run = &comparison->runs.items[i];

		is_coarse |= run->profile.range.has_coarse_calls;
		has_any |= comparison->whole.by_run[i].calls > 0;
		if (comparison->whole.by_run[i].calls == 0)
			without = run->path;
		else if (!run->quality.has_exact_calls && !run->profile.is_plain)
			inexact = run->path;
	}

	const char *path = without ? without : inexact;
	const char *problem =
		without	    ? "has no call counts (compile with -pg, or use gmon run --count)"
		: is_coarse ? "has calls on both sides of an edge of the range; counts are exact "
			      "only between marks"
			    : "lacks some of its calls";

	comparison->has_calls = !path;
	if (path && comparison->limits.calls >= 0)
		fail("the limit on calls cannot be checked: %s %s", path, problem);
	if (path && has_any)
		warnings_add(&comparison->warnings, "calls-not-compared",
			     "only times are compared: %s %s", path, problem);
}

void diff_load(struct comparison *comparison)
{
	size_t plain = 0;
	bool has_chosen = false;

	EACH(run, comparison->runs) {
		load_profile(&run->profile, (char *[]){ run->path, run->program, NULL },
			     comparison->selection, comparison->options);
		plain += run->profile.is_plain;
	}
	require_one_clock(comparison);
	diff_level_imports(comparison);
	comparison->has_totals = plain == 0;
	if (plain > 0 && plain < comparison->runs.count)
		warnings_add(
			&comparison->warnings, "mixed-formats",
			"a gmon.out gives the time in libraries to their callers and a detail file "
			"does not, so self times may differ for that reason alone");
	EACH(run, comparison->runs) {
		summary_resolve(&run->profile);
		add_warnings(comparison, run);
	}
	diff_match(comparison);
	comparison->whole.by_run = allocate(comparison->runs.count, sizeof(struct figures));
	for (size_t i = 0; i < comparison->runs.count; i++) {
		choose(comparison, &comparison->runs.items[i]);
		sum_run(comparison, i);
	}
	EACH(change, comparison->changes)
		has_chosen |= change->is_chosen;
	if (comparison->functions && !has_chosen)
		match_fail(&LAST(comparison->runs)->profile, comparison->functions,
			   comparison->options.with_inlines);
	diff_mark_imports(comparison);
	mark_missed_functions(comparison);
	check_pauses(comparison);
	check_counts(comparison);
}
