/* Loading the runs, and summing each by the functions that they share. */
#include "tool/diff/diff.h"
#include "tool/diff/waits_change.h"

#include <math.h>
#include <string.h>

#include "tool/diff/imports.h"
#include "tool/figures/explain.h"
#include "tool/figures/unreliable.h"
#include "tool/load/load.h"

/* The CPU clock is exact, but a very short run varies as much as if it were sampled this finely. */
#define CLOCK_GRAIN_SECONDS 0.0005

static void require_one_clock(struct comparison *comparison)
{
	const char *paths[2] = { 0 }; /* by whether it has the wall clock */

	EACH(run, comparison->runs)
		EACH(process, run->profile.processes)
			if (process->is_selected)
				paths[process->numbers[PROCESS_WALL_CLOCK] != 0] = run->name;
	if (paths[false] && paths[true])
		fail("%s has CPU time and %s has wall time, which cannot be compared; record both "
		     "with the same --clock",
		     paths[false], paths[true]);
	comparison->is_wall_clock = paths[true];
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
		change->is_inexact[run->side] |= !module_of(&run->profile, i)->has_calls ||
						 exactness_of(&run->profile, i) != CALLS_EXACT;
		change->lacks_counts |= change->is_inexact[run->side];
	}
	diff_find_uncounted_callers(comparison, run, &summary);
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

/* A side's runs are mostly alike, so each kind of warning is given for the first that has it. */
static void add_warnings(struct comparison *comparison)
{
	struct index kinds = { 0 };
	LIST(const struct compared_run *) firsts = { 0 };

	EACH(run, comparison->runs) {
		warning_list own = { 0 };

		explain_add_warnings(&own, &run->profile);
		EACH(warning, own)
			if (*AT_OR_PUSH(firsts, index_add_string(&kinds, run->side, warning->kind),
					run) == run)
				warnings_add(&comparison->warnings, warning->kind, "%s: %s",
					     run->name, warning->message);
		warnings_free(&own);
	}
	index_free(&kinds);
	free(firsts.items);
}

/* A run with skewed samples may have missed a function altogether, and then cannot mark it. */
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

/* A run that could not sample the kernel would make every system call of the others look new. */
static void level_kernel_time(struct comparison *comparison)
{
	bool is_lacking = false;

	EACH(run, comparison->runs)
		is_lacking |= diff_lacks_kernel_time(run);
	EACH(run, comparison->runs)
		KEEP(sample, run->profile.samples, !is_lacking || sample->mode <= MODE_USER);
}

void diff_load(struct comparison *comparison)
{
	size_t plain = 0;

	EACH(run, comparison->runs) {
		load_run(&run->profile, (char *[]){ run->path, run->program, NULL },
			 run->packed_run, comparison->selection, comparison->options);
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
	EACH(run, comparison->runs)
		summary_resolve(&run->profile);
	add_warnings(comparison);
	level_kernel_time(comparison);
	waits_change_sum(comparison);
	diff_match(comparison);
	comparison->whole.by_run = allocate(comparison->runs.count, sizeof(struct figures));
	for (size_t i = 0; i < comparison->runs.count; i++)
		sum_run(comparison, i);
	diff_mark_imports(comparison);
	mark_missed_functions(comparison);
	diff_check(comparison);
	diff_choose(comparison);
	if (diff_has_choice(comparison))
		diff_sum_chosen(comparison);
}
