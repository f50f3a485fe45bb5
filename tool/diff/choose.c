/* The functions that --module and --function choose. */
#include "tool/diff/diff.h"

#include <math.h>

#include "tool/model/match.h"

enum { ON_BOTH_SIDES = 1 << BEFORE | 1 << AFTER };

/* Whether RUN has time or calls for it, and does not only know its name. */
static bool is_present(const struct comparison *comparison, const struct compared_run *run,
		       uint32_t change)
{
	const struct figures *figures =
		&AT(comparison->changes, change)->by_run[run - comparison->runs.items];

	return figures->total.all > 0 || figures->calls > 0;
}

/* Whether PATTERN names something that was timed, and so needs no samples or counts. */
static bool is_judged_by_lengths(struct comparison *comparison, const char *pattern)
{
	struct profile *profile = &LAST(comparison->runs)->profile;
	timing_list timings = latency_sum(profile);
	bool is_timed = false;

	EACH(timing, timings)
		is_timed = is_timed || latency_is_named(profile, timing, pattern);
	latency_free(&timings);
	return is_timed && comparison->limits.calls < 0 && comparison->limits.time < 0;
}

/* A PATTERN of NULL takes every function.  Returns whether it took any. */
static bool choose(struct comparison *comparison, const char *pattern)
{
	unsigned *sides = allocate(comparison->changes.count, sizeof *sides), any = 0;
	struct change *last = NULL;
	size_t count = 0;
	bool has_pair = false;

	EACH(run, comparison->runs) {
		const struct profile *profile = &run->profile;
		bool *modules = table_take_modules(profile, comparison->modules);
		bool *functions = pattern ? match_functions(profile, pattern) : NULL;

		for (size_t i = 0; i < profile->functions.count; i++) {
			uint32_t change = run->change_of_function[i];

			if (!modules[AT(profile->functions, i)->module] ||
			    (functions && !functions[i]) || !is_present(comparison, run, change))
				continue;
			last = AT(comparison->changes, change);
			last->is_chosen = true;
			count += sides[change] == 0;
			any |= sides[change] |= 1U << run->side;
			has_pair |= sides[change] == ON_BOTH_SIDES;
		}
		free(modules);
		free(functions);
	}
	if (pattern && count == 1)
		last->is_named = true;
	if (pattern && !has_pair && is_judged_by_lengths(comparison, pattern))
		any = true;
	else if (pattern && any && !has_pair)
		diff_refuse(comparison,
			    "no function that '%s' names is on both sides; it may have been "
			    "renamed or inlined, or have too few samples",
			    pattern);
	free(sides);
	return any;
}

void diff_choose(struct comparison *comparison)
{
	if (!comparison->functions) {
		choose(comparison, NULL);
		return;
	}

	string_list patterns = match_split(comparison->functions);
	const struct profile *latest = &LAST(comparison->runs)->profile;
	bool has_any = false;

	EACH(pattern, patterns) {
		if (!**pattern)
			continue;
		if (choose(comparison, *pattern))
			has_any = true;
		else if (diff_has_limits(comparison))
			match_fail(latest, *pattern, comparison->options.with_inlines);
		else
			warnings_add(&comparison->warnings, "no-match", "no function matches '%s'",
				     *pattern);
	}
	if (!has_any)
		match_fail(latest, comparison->functions, comparison->options.with_inlines);
	strings_free(&patterns);
}

static struct time chosen_time(const struct comparison *comparison, const struct compared_run *run)
{
	const struct profile *profile = &run->profile;
	bool *is_inside = allocate(profile->frames.count, sizeof *is_inside);
	struct time time = { 0 };

	EACH(frame, profile->frames)
		is_inside[frame - profile->frames.items] =
			AT(comparison->changes, run->change_of_function[frame->at.function])
				->is_chosen ||
			(frame->caller != NONE && is_inside[frame->caller]);
	EACH(sample, profile->samples)
		if (is_inside[sample->frame])
			time_add(&time, time_of(sample));
	free(is_inside);
	return time;
}

void diff_sum_chosen(struct comparison *comparison)
{
	struct change *sum = &comparison->chosen;

	sum->by_run = allocate(comparison->runs.count, sizeof *sum->by_run);
	for (size_t i = 0; i < comparison->runs.count; i++) {
		struct figures *figures = &sum->by_run[i];

		figures->total = chosen_time(comparison, AT(comparison->runs, i));
		EACH(change, comparison->changes) {
			if (!change->is_chosen)
				continue;
			sum->is_unreliable |= change->is_unreliable;
			figures->calls += change->lacks_counts ? 0 : change->by_run[i].calls;
			figures->total.suspected =
				fmax(figures->total.suspected, change->by_run[i].total.suspected);
		}
		figures->self = figures->total;
	}
}
