/*
 * Verdicts.  With thousands of functions, a test at 5% for each would always find a change.  So one
 * small chance of a false alarm is shared out among all the tests of a comparison (Bonferroni).
 * Times share theirs in proportion to their size, since a tiny one has too few samples to use it.
 */
#include "tool/diff/diff.h"

#include <math.h>
#include <string.h>

#define FALSE_ALARM_CHANCE 0.005

/* Each kind of figure has its share of that, and is tested in two directions. */
#define SHARE_OF_WHOLE 0.4
#define SHARE_OF_TIMES 0.2
#define SHARE_OF_SELF_TIMES 0.1
#define SHARE_OF_CALLS 0.1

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
	[UNDECIDED] = "undecided",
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

	/* The hook does not see inlined calls, so the counted ones would get their time. */
	change->has_cost = diff_has_counts(comparison, change) && !change->has_inlined_part &&
			   !change->is_imported && change->calls[BEFORE].mean > 0 &&
			   change->calls[AFTER].mean > 0;
	if (change->has_cost)
		split_change(change);
}

/* 1 if the figure after is beyond FACTOR times that before, -1 if it is short of it, or else 0. */
static int direction(const struct series sides[SIDES], double factor, double chance)
{
	return noise_exceeds(sides[AFTER], sides[BEFORE], factor, chance) -
	       noise_exceeds(sides[BEFORE], sides[AFTER], 1 / factor, chance);
}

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

static enum verdict verdict_of(const struct comparison *comparison, const struct change *change,
			       struct chances chances)
{
	if (change->has_cost)
		return verdict_with_cost(comparison, change, chances);

	int time = direction(change->time, 1, chances.time);
	int calls = diff_has_counts(comparison, change) ? direction(change->calls, 1, chances.calls)
							: 0;

	if ((time || calls) && (diff_is_absent(change, BEFORE) || diff_is_absent(change, AFTER)))
		return diff_is_absent(change, BEFORE) ? NEW : GONE;
	if (time)
		return time > 0 ? SLOWER : FASTER;
	return calls > 0 ? MORE_CALLS : calls < 0 ? FEWER_CALLS : SAME;
}

static double both(const struct series sides[SIDES])
{
	return sides[BEFORE].mean + sides[AFTER].mean;
}

static void keep_chosen(struct comparison *comparison)
{
	size_t kept = 0;

	EACH(change, comparison->changes) {
		if (change->is_chosen &&
		    !(diff_is_absent(change, BEFORE) && diff_is_absent(change, AFTER))) {
			comparison->changes.items[kept++] = *change;
		} else {
			free(change->name);
			free(change->display);
			free(change->by_run);
		}
	}
	comparison->changes.count = kept;
}

static void judge_sum(const struct comparison *comparison, struct change *sum,
		      struct chances chances)
{
	measure(comparison, sum);

	int time = direction(sum->time, 1, chances.time);

	sum->chances = chances;
	sum->verdict = time > 0 ? SLOWER : time < 0 ? FASTER : SAME;
}

void diff_judge(struct comparison *comparison)
{
	/* The sums begin above 0, so that they can be divided by. */
	double self = 1e-12, time = 1e-12, varying = 2;
	double chance = comparison->chance_share * FALSE_ALARM_CHANCE / 2;

	EACH(change, comparison->changes)
		measure(comparison, change);
	comparison->numbers = comparison->changes.count;
	keep_chosen(comparison);
	EACH(change, comparison->changes) {
		self += both(change->self);
		time += both(change->time);
		varying += change->calls[BEFORE].squares + change->calls[AFTER].squares > 0;
	}
	EACH(change, comparison->changes) {
		struct chances chances = { chance * SHARE_OF_SELF_TIMES * both(change->self) / self,
					   chance * SHARE_OF_TIMES * both(change->time) / time,
					   chance * SHARE_OF_CALLS / varying };

		change->chances = chances;
		change->verdict = verdict_of(comparison, change, chances);
		change->has_self_changed = direction(change->self, 1, chances.self) != 0;
	}

	struct chances chances = { .time = chance * SHARE_OF_WHOLE,
				   .calls = chance * SHARE_OF_CALLS / 2 };

	judge_sum(comparison, &comparison->whole, chances);
	if (diff_has_choice(comparison))
		judge_sum(comparison, &comparison->chosen, chances);
	diff_compare_percentiles(comparison);
	diff_apply_limits(comparison);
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

	/* A caller's total changes with its callee's, so a change of self time is the cause. */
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
