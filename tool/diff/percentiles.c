/*
 * The percentiles of timed calls, before and after, and the limit on p99.
 *
 * A percentile is uncertain by as much as the lengths differ at the ranks around it.  Slow calls
 * come in bursts, so a tail is also allowed to be a third larger or smaller by chance.  That takes
 * the place of the sampling noise of a time, and the rest is as in noise.h.
 */
#include <math.h>

#include "tool/diff/diff.h"

/* Of a false alarm among all the percentiles of a comparison, in each direction. */
#define FALSE_ALARM_CHANCE 0.001

#define TAIL_SHARE_BY_CHANCE (1.0 / 3)
#define WIDEST_BAND 0.01
#define BUCKET_ERROR 0.005

/* One timed function in each run, or NULL where it was not timed. */
typedef const struct timing **by_run;

static double calls_needed(size_t percentile)
{
	return round(1 / (1 - latency_percentiles[percentile].share));
}

static double variance_of(const struct timing *timing, double share)
{
	double calls = (double)timing->calls, rank = share * calls;
	double band = fmax(sqrt(rank * (1 - share)),
			   calls * fmin(TAIL_SHARE_BY_CHANCE * (1 - share), WIDEST_BAND));
	double spread = latency_at_rank(timing, ceil(rank + band)) -
			latency_at_rank(timing, floor(rank - band));

	return pow(spread / 2, 2) + pow(BUCKET_ERROR * latency_percentile(timing, share), 2);
}

/* It has no runs if one of them has too few calls. */
static struct series series_of(by_run timings, size_t runs, size_t percentile)
{
	double share = latency_percentiles[percentile].share, sample = 0;
	double *values = allocate(runs, sizeof *values);
	size_t i = 0;

	for (; i < runs && timings[i] && (double)timings[i]->calls >= calls_needed(percentile);
	     i++) {
		values[i] = fmax(1, latency_percentile(timings[i], share));
		sample += variance_of(timings[i], share) / values[i] / (double)runs;
	}

	struct series series =
		i == runs ? noise_series(values, runs, sample) : (struct series){ 0 };

	free(values);
	return series;
}

static void measure(const struct comparison *comparison, struct timing_change *change,
		    by_run timings)
{
	double chance = comparison->chance_share * FALSE_ALARM_CHANCE /
			(double)(comparison->timings.count * LATENCY_PERCENTILES);

	for (size_t i = 0; i < comparison->runs.count; i++) {
		enum side side = AT(comparison->runs, i)->side;
		double runs = (double)comparison->run_counts[side];

		change->calls[side] += timings[i] ? (double)timings[i]->calls / runs : 0;
		change->unfinished[side] += timings[i] ? (double)timings[i]->unfinished / runs : 0;
		change->is_missing[side] |= !timings[i];
	}
	for (size_t i = 0; i < LATENCY_PERCENTILES; i++) {
		struct series *sides = change->lengths[i];

		sides[BEFORE] = series_of(timings, comparison->run_counts[BEFORE], i);
		sides[AFTER] = series_of(timings + comparison->run_counts[BEFORE],
					 comparison->run_counts[AFTER], i);
		change->verdicts[i] =
			!sides[BEFORE].runs || !sides[AFTER].runs		? UNDECIDED
			: noise_exceeds(sides[AFTER], sides[BEFORE], 1, chance) ? SLOWER
			: noise_exceeds(sides[BEFORE], sides[AFTER], 1, chance) ? FASTER
										: SAME;
	}
}

static bool is_chosen(const struct comparison *comparison, const struct profile *profile,
		      const struct timing *timing)
{
	if (comparison->modules &&
	    (timing->label ||
	     !selection_takes(comparison->modules, module_of(profile, timing->function)->name, 0)))
		return false;
	return latency_is_named(profile, timing, comparison->functions);
}

/* Functions go by name; a second of one name, by the name that tells it from the first. */
static void add_timing(struct comparison *comparison, struct index *names, by_run table, size_t run,
		       const struct timing *timing)
{
	const struct profile *profile = &AT(comparison->runs, run)->profile;
	const char *display = latency_name(profile, timing);
	const char *name = timing->label ? display : AT(profile->functions, timing->function)->name;
	uint32_t position = index_add_string(names, !timing->label, name);
	size_t runs = comparison->runs.count;

	if (table[position * runs + run])
		position = index_add_string(names, 2, display);
	if (position == comparison->timings.count)
		PUSH(comparison->timings,
		     (struct timing_change){ .name = name, .display = display });
	table[position * runs + run] = timing;
}

/* Histograms are of whole processes. */
static bool has_whole_processes(const struct comparison *comparison)
{
	return !comparison->selection.thread && !range_is_chosen(comparison->selection.range);
}

void diff_compare_percentiles(struct comparison *comparison)
{
	size_t runs = comparison->runs.count, all = 0;
	timing_list *lists = allocate(runs, sizeof *lists);
	struct index names = { 0 };

	comparison->timings.count = 0;
	for (size_t i = 0; i < runs && has_whole_processes(comparison); i++)
		all += (lists[i] = latency_sum(&AT(comparison->runs, i)->profile)).count;

	by_run table = allocate(all * runs, sizeof(struct timing *));

	for (size_t i = 0; i < runs; i++)
		EACH(timing, lists[i])
			if (is_chosen(comparison, &AT(comparison->runs, i)->profile, timing))
				add_timing(comparison, &names, table, i, timing);
	for (size_t i = 0; i < comparison->timings.count; i++)
		measure(comparison, AT(comparison->timings, i), table + i * runs);
	for (size_t i = 0; i < runs; i++)
		latency_free(&lists[i]);
	index_free(&names);
	free(table);
	free(lists);
}

static bool has_lost_calls(const struct comparison *comparison)
{
	EACH(run, comparison->runs)
		EACH(process, run->profile.processes)
			EACH(loss, process->losses)
				if (process->is_selected &&
				    selection_takes("timers,timed-calls,span-labels,trampolines",
						    loss->name, 0))
					return true;
	return false;
}

static bool is_called(const struct timing_change *change)
{
	return change->calls[BEFORE] + change->calls[AFTER] + change->unfinished[BEFORE] +
		       change->unfinished[AFTER] >
	       0;
}

/* Why CHANGE's p99 cannot be judged, or NULL.  HAS_OTHERS says that some function is called. */
static const char *gap_in(const struct timing_change *change, bool has_others)
{
	double lost[SIDES];

	for (enum side side = BEFORE; side < SIDES; side++)
		lost[side] = change->unfinished[side] / fmax(1, change->calls[side]);
	if (change->is_missing[BEFORE] || change->is_missing[AFTER])
		return "was not timed in every run";
	/* A name may also take an overload, or an old version, that nothing calls. */
	if (!is_called(change) && has_others)
		return NULL;
	if (change->verdicts[LATENCY_P99] == UNDECIDED)
		return "has under 100 calls in some run";
	/* They may be the very tail. */
	if (lost[AFTER] - lost[BEFORE] > 1 - latency_percentiles[LATENCY_P99].share)
		return "now has many more calls that never ended";
	return NULL;
}

void diff_limit_p99(struct comparison *comparison)
{
	struct gate_state *gate = &comparison->gate;
	double factor = 1 + comparison->limits.p99;
	double chance = comparison->chance_share * FALSE_ALARM_CHANCE /
			fmax(1, (double)comparison->timings.count);
	const char *problem =
		!has_whole_processes(comparison)
			? "percentiles are of whole processes, not of a thread or a range"
		: comparison->timings.count == 0
			? "no chosen function was timed; use gmon run --latency"
		: has_lost_calls(comparison) ? "some calls could not be timed"
					     : NULL;
	bool has_calls = false;

	EACH(change, comparison->timings)
		has_calls |= is_called(change);
	if (problem)
		PUSH(gate->gaps, format_string("the limit on p99 cannot be checked: %s", problem));
	EACH(change, comparison->timings) {
		const struct series *sides = change->lengths[LATENCY_P99];
		const char *gap = gap_in(change, has_calls);

		if (gap)
			PUSH(gate->gaps, format_string("the limit on p99 cannot be checked: %s %s",
						       change->display, gap));
		if (change->verdicts[LATENCY_P99] == UNDECIDED ||
		    sides[AFTER].mean <= factor * sides[BEFORE].mean)
			continue;
		if (noise_exceeds(sides[AFTER], sides[BEFORE], factor, chance)) {
			change->standing = OVER_LIMIT;
			gate->failures++;
		} else {
			change->standing = MAY_BE_OVER_LIMIT;
			change->runs_needed =
				noise_runs_needed(sides[AFTER], sides[BEFORE], factor, chance);
			gate->undecided++;
		}
	}
}

bool diff_is_surely_within_p99(const struct comparison *comparison)
{
	EACH(change, comparison->timings)
		if (is_called(change) && !diff_is_below(comparison, change->lengths[LATENCY_P99],
							AFTER, comparison->limits.p99))
			return false;
	return true;
}

const struct timing_change *diff_undecided_p99(const struct comparison *comparison)
{
	EACH(change, comparison->timings)
		if (change->standing == MAY_BE_OVER_LIMIT)
			return change;
	return NULL;
}

size_t diff_runs_needed(const struct comparison *comparison)
{
	const struct change *nearest = diff_nearest_undecided(comparison);
	const struct timing_change *timing = diff_undecided_p99(comparison);

	return nearest ? nearest->runs_needed : timing ? timing->runs_needed : 0;
}
