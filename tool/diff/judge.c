/*
 * Verdicts.  With thousands of functions, a test at 5% for each would always find a change.  So one
 * small chance of a false alarm is shared out among all the tests of a comparison (Bonferroni).
 * Times share theirs in proportion to their size, since a tiny one has too few samples to use it.
 */
#include "tool/diff/diff.h"

#include <math.h>
#include <string.h>

#define FALSE_ALARM_CHANCE 0.005

/* Four kinds of figure are tested (the whole, times, self times and calls), each in two directions.
 */
#define CHANCE_OF_A_KIND (FALSE_ALARM_CHANCE / 4 / 2)

/* A function with no time of its own and this share of the whole is a root. */
#define ROOT_SHARE 0.99

const char *const verdict_words[] = {
	[SAME] = "same",
	[MORE_CALLS] = "more calls",
	[FEWER_CALLS] = "fewer calls",
	[SLOWER_CALLS] = "slower calls",
	[FASTER_CALLS] = "faster calls",
	[SLOWER] = "slower",
	[FASTER] = "faster",
	[NEW] = "new",
	[GONE] = "gone",
};

enum figure { SELF, TIME, CALLS, TIME_AT_MEAN_CALLS };

static struct series series_of(const struct comparison *comparison, const struct change *change,
			       enum side side, enum figure figure)
{
	size_t count = comparison->run_counts[side],
	       first = side == BEFORE ? 0 : comparison->run_counts[BEFORE];
	double *values = allocate(count, sizeof *values);
	struct time sum = { 0 }, whole = { 0 };
	double suspected = 0;

	for (size_t i = 0; i < count; i++) {
		const struct figures *figures = &change->by_run[first + i];
		struct time time =
			figure == SELF || !comparison->has_totals ? figures->self : figures->total;

		values[i] = figure == CALLS ? (double)figures->calls : time.all;
		if (figure == TIME_AT_MEAN_CALLS && figures->calls > 0)
			values[i] *= change->calls[side].mean / (double)figures->calls;
		suspected += figure == CALLS ? 0 : time.suspected;
		time_add(&sum, time);
		time_add(&whole, AT(comparison->runs, first + i)->time);
	}

	double sample =
		interval_sample_seconds(sum, whole, AT(comparison->runs, first)->profile.rate);
	struct series series = noise_series(values, count, figure == CALLS ? 0 : sample);

	series.suspected = suspected / (double)count;
	free(values);
	return series;
}

static struct estimate difference(const struct series sides[SIDES])
{
	return (struct estimate){ sides[AFTER].mean - sides[BEFORE].mean,
				  hypot(noise_half_width(sides[BEFORE], sides[AFTER]),
					noise_half_width(sides[AFTER], sides[BEFORE])) };
}

/*
 * Time is calls times cost, so the logarithms of their ratios add up to that of the time's.  The
 * logarithmic mean of the two times turns each into seconds, which add up to the change.
 */
static void split_change(struct change *change)
{
	const struct series *time = change->time;
	double before = fmax(time[BEFORE].mean, time[BEFORE].sample / 2);
	double after = fmax(time[AFTER].mean, time[AFTER].sample / 2);
	double scale = fabs(after - before) > 1e-9 * after ? (after - before) / log(after / before)
							   : after;
	double calls = log(change->calls[AFTER].mean / change->calls[BEFORE].mean);
	double relative = hypot(noise_half_width(time[BEFORE], time[AFTER]) / before,
				noise_half_width(time[AFTER], time[BEFORE]) / after);

	if (time[BEFORE].mean + time[AFTER].mean == 0)
		return;
	change->from_calls = (struct estimate){ scale * calls, fabs(scale * calls) * relative / 2 };
	change->from_cost =
		(struct estimate){ change->time_change.value - scale * calls,
				   calls == 0 ? change->time_change.error : scale * relative };
}

static bool has_counts(const struct comparison *comparison, const struct change *change)
{
	return comparison->has_calls && !change->lacks_counts;
}

static bool is_root(const struct comparison *comparison, const struct change *change)
{
	for (size_t i = 0; i < comparison->runs.count; i++) {
		const struct figures *figures = &change->by_run[i];

		if (figures->self.all > 0 || figures->calls > 0 ||
		    figures->total.all < ROOT_SHARE * comparison->runs.items[i].time.all)
			return false;
	}
	return true;
}

static void measure(const struct comparison *comparison, struct change *change)
{
	for (enum side side = BEFORE; side < SIDES; side++) {
		change->self[side] = series_of(comparison, change, side, SELF);
		change->time[side] = series_of(comparison, change, side, TIME);
		change->calls[side] = series_of(comparison, change, side, CALLS);
	}
	change->self_change = difference(change->self);
	change->time_change = difference(change->time);
	change->is_root = is_root(comparison, change);

	/* The hook does not see inlined calls, so their time cannot be shared among the counted
	 * ones. */
	change->has_cost = has_counts(comparison, change) && !change->has_inlined_part &&
			   !change->is_imported &&
			   change->calls[BEFORE].mean > 0 && change->calls[AFTER].mean > 0;
	if (change->has_cost)
		split_change(change);
}

/* 1 if the figure after is beyond FACTOR times that before, -1 if it is short of it, or else 0. */
static int direction(const struct series sides[SIDES], double factor, double chance)
{
	return noise_exceeds(sides[AFTER], sides[BEFORE], factor, chance) -
	       noise_exceeds(sides[BEFORE], sides[AFTER], 1 / factor, chance);
}

struct chances {
	double self, time, calls;
};

static enum verdict verdict_with_cost(const struct comparison *comparison,
				      const struct change *change, struct chances chances)
{
	const struct series costs[] = { series_of(comparison, change, BEFORE, TIME_AT_MEAN_CALLS),
					series_of(comparison, change, AFTER, TIME_AT_MEAN_CALLS) };
	int calls = direction(change->calls, 1, chances.calls);
	int cost = direction(costs, change->calls[AFTER].mean / change->calls[BEFORE].mean,
			     chances.time);
	bool is_mostly_cost = fabs(change->from_cost.value) > fabs(change->from_calls.value);

	/* Neither cause may be beyond noise alone, when their sum is. */
	if (!calls && !cost && direction(change->time, 1, chances.time))
		*(is_mostly_cost ? &cost : &calls) = change->time_change.value > 0 ? 1 : -1;
	if (cost && (!calls || is_mostly_cost))
		return cost > 0 ? SLOWER_CALLS : FASTER_CALLS;
	return calls > 0 ? MORE_CALLS : calls < 0 ? FEWER_CALLS : SAME;
}

static bool is_absent(const struct change *change, enum side side)
{
	return change->time[side].mean == 0 && change->calls[side].mean == 0;
}

static enum verdict verdict_of(const struct comparison *comparison, const struct change *change,
			       struct chances chances)
{
	if (change->has_cost)
		return verdict_with_cost(comparison, change, chances);

	int time = direction(change->time, 1, chances.time);
	int calls = has_counts(comparison, change) ? direction(change->calls, 1, chances.calls) : 0;

	if ((time || calls) && (is_absent(change, BEFORE) || is_absent(change, AFTER)))
		return is_absent(change, BEFORE) ? NEW : GONE;
	if (time)
		return time > 0 ? SLOWER : FASTER;
	return calls > 0 ? MORE_CALLS : calls < 0 ? FEWER_CALLS : SAME;
}

/* A new function may only be a renamed one.  What it costs shows in its callers and in the whole.
 */
static void check_limits(struct comparison *comparison, struct change *change,
			 struct chances chances)
{
	struct limits limits = comparison->limits;

	change->is_over_calls = limits.calls >= 0 && has_counts(comparison, change) &&
				change->calls[BEFORE].mean > 0 &&
				noise_exceeds(change->calls[AFTER], change->calls[BEFORE],
					      1 + limits.calls, chances.calls);
	change->is_over_time = limits.time >= 0 && !change->is_unreliable &&
			       !is_absent(change, BEFORE) &&
			       noise_exceeds(change->time[AFTER], change->time[BEFORE],
					     1 + limits.time, chances.time);
	comparison->unjudged += limits.time >= 0 && change->is_unreliable;
	comparison->over_limits += change->is_over_calls || change->is_over_time;
}

static double both(const struct series sides[SIDES])
{
	return sides[BEFORE].mean + sides[AFTER].mean;
}

static void keep_chosen(struct comparison *comparison)
{
	size_t kept = 0;

	EACH(change, comparison->changes) {
		if (change->is_chosen && !(is_absent(change, BEFORE) && is_absent(change, AFTER))) {
			comparison->changes.items[kept++] = *change;
		} else {
			free(change->name);
			free(change->display);
			free(change->by_run);
		}
	}
	comparison->changes.count = kept;
}

static void judge_whole(struct comparison *comparison)
{
	struct change *whole = &comparison->whole;
	struct chances chances = { .time = CHANCE_OF_A_KIND, .calls = CHANCE_OF_A_KIND / 2 };

	measure(comparison, whole);

	int time = direction(whole->time, 1, chances.time);

	whole->verdict = time > 0 ? SLOWER : time < 0 ? FASTER : SAME;
	if (!comparison->modules && !comparison->functions)
		check_limits(comparison, whole, chances);
}

void diff_judge(struct comparison *comparison)
{
	/* The sums begin above 0, so that they can be divided by. */
	double self = 1e-12, time = 1e-12, varying = 2;

	EACH(change, comparison->changes)
		measure(comparison, change);
	keep_chosen(comparison);
	EACH(change, comparison->changes) {
		self += both(change->self);
		time += both(change->time);
		varying += change->calls[BEFORE].squares + change->calls[AFTER].squares > 0;
	}
	EACH(change, comparison->changes) {
		struct chances chances = { CHANCE_OF_A_KIND * both(change->self) / self,
					   CHANCE_OF_A_KIND * both(change->time) / time,
					   CHANCE_OF_A_KIND / varying };

		change->verdict = verdict_of(comparison, change, chances);
		change->has_self_changed = direction(change->self, 1, chances.self) != 0;
		check_limits(comparison, change, chances);
	}
	judge_whole(comparison);
}

static double calls_change(const struct change *change)
{
	return fabs(change->calls[AFTER].mean - change->calls[BEFORE].mean);
}

static int compare_changes(const void *left_item, const void *right_item, void *chosen)
{
	const struct change *left = left_item, *right = right_item;
	int self = ORDER(fabs(right->self_change.value), fabs(left->self_change.value));
	int time = ORDER(fabs(right->time_change.value), fabs(left->time_change.value));
	int calls = ORDER(calls_change(right), calls_change(left));
	int name = strcmp(left->display, right->display);

	/* A caller's total changes with its callee's, so those whose own time changed are the
	 * cause. */
	int cause = ORDER(right->has_self_changed, left->has_self_changed);
	int real = ORDER(right->verdict != SAME, left->verdict != SAME);
	const int orders[][5] = {
		[ORDER_CHANGE] = { cause, left->has_self_changed ? self : real, time, calls, name },
		[ORDER_SELF] = { self, calls, time, name },
		[ORDER_TOTAL] = { time, self, calls, name },
		[ORDER_CALLS] = { calls, self, time, name },
		[ORDER_NAME] = { name },
	};

	for (size_t i = 0; i < COUNT_OF(orders[0]); i++)
		if (orders[*(enum diff_order *)chosen][i])
			return orders[*(enum diff_order *)chosen][i];
	return 0;
}

void diff_sort(struct comparison *comparison, enum diff_order order)
{
	if (comparison->changes.count > 0)
		qsort_r(comparison->changes.items, comparison->changes.count, sizeof(struct change),
			compare_changes, &order);
}
