/* The limits of --fail-over: what is over them, what may be, and what cannot be judged. */
#include "tool/diff/diff.h"

#include <math.h>

/* A function's rise is a trifle below this share of the time, */
#define TRIFLING_TIME 0.001
/* and below this share of the calls that the limit would allow the whole. */
#define TRIFLING_CALLS 0.01
/* Where the whole is far over that limit, this share of its rise takes the place of that. */
#define TRIFLING_RISE 0.001

/* With no limit, runs go on until they have excluded a change of this share. */
#define RESOLUTION 0.03

/* The chances with which runs stop though the whole is at its limit, and go on for a function. */
#define CHANCE_OF_EARLY_END 0.05
#define CHANCE_OF_SUSPICION 0.02

/* Runs go on only for a function with this share of the time. */
#define NOTABLE_SHARE 0.02

static double sure_time(const struct change *change, enum side side)
{
	return fmax(0, change->time[side].mean - STRAY_SAMPLES * change->time[side].sample);
}

bool diff_is_trifling_count(const struct comparison *comparison, const struct change *change,
			    double limit)
{
	const struct change *all = diff_subject(comparison);
	double before = change->calls[BEFORE].mean, after = change->calls[AFTER].mean;
	enum side more = after > before ? AFTER : BEFORE;
	double rise = limit > 0 ? all->calls[AFTER].mean - all->calls[BEFORE].mean : 0;

	return change != all && !change->is_named &&
	       fabs(after - before) <= fmax(TRIFLING_CALLS * limit * all->calls[BEFORE].mean,
					    TRIFLING_RISE * rise) &&
	       sure_time(change, more) * fabs(after - before) <=
		       TRIFLING_TIME * all->time[BEFORE].mean * change->calls[more].mean;
}

static bool is_trifling_time(const struct comparison *comparison, const struct change *change)
{
	const struct change *all = diff_subject(comparison);

	return change != all && !change->is_named &&
	       change->time_change.value < TRIFLING_TIME * all->time[BEFORE].mean;
}

/*
 * Among many functions, some always seem to be over a limit.  So one is undecided only if it has
 * risen beyond the noise that is seen, or is what the user asked about.
 */
static enum standing standing_of(const struct comparison *comparison, struct change *change,
				 const struct series sides[SIDES], double limit, double chance)
{
	if (sides[AFTER].mean <= (1 + limit) * sides[BEFORE].mean * (1 + 1e-12))
		return WITHIN_LIMIT;
	if (noise_exceeds(sides[AFTER], sides[BEFORE], 1 + limit, chance))
		return OVER_LIMIT;
	if (change != diff_subject(comparison) && !change->is_named &&
	    !noise_seems_to_exceed(sides[AFTER], sides[BEFORE], 1, chance))
		return WITHIN_LIMIT;
	change->runs_needed = noise_runs_needed(sides[AFTER], sides[BEFORE], 1 + limit, chance);
	return MAY_BE_OVER_LIMIT;
}

/* A function that has time but no exact count on one side only has escaped the limit there. */
static void check_counted(struct comparison *comparison, const struct change *change)
{
	bool has_time[SIDES] = { 0 }, is_counted[SIDES] = { 0 };

	for (enum side side = BEFORE; side < SIDES; side++) {
		has_time[side] = sure_time(change, side) > 0;
		is_counted[side] = change->calls[side].mean > 0 &&
				   !(change->lacks_counts && change->is_inexact[side]);
	}

	bool has_lost = is_counted[BEFORE] && !is_counted[AFTER] && !change->has_inlined_part &&
			!change->is_imported && has_time[AFTER];

	if (has_lost || (change->is_named && !is_counted[BEFORE] && !is_counted[AFTER]) ||
	    (change->is_named && change->lacks_counts))
		PUSH(comparison->gate.gaps,
		     format_string(
			     "the limit on calls cannot be checked for %s, which %s exact count",
			     change->display, has_lost ? "no longer has an" : "has no"));
	else if (change->is_named && change->uncounted_caller)
		PUSH(comparison->gate.gaps,
		     format_string(
			     "the limit on calls cannot be checked for %s: much of its time is "
			     "in calls that are not counted, as from %s, since they go through "
			     "a pointer or come from a library that is not patched",
			     change->display, change->uncounted_caller));
	else if (change->is_named && change->is_imported && change->may_hide_calls)
		PUSH(comparison->gate.gaps,
		     format_string("the limit on calls cannot be checked for %s: the program takes "
				   "its address, calls through a pointer are not counted, and it "
				   "has too few samples to show any; give the program more work",
				   change->display));
}

/* A new function may only be a renamed one.  What it costs shows in its callers and the whole. */
static void check_limits(struct comparison *comparison, struct change *change)
{
	struct limits limits = comparison->limits;
	struct gate_state *gate = &comparison->gate;

	if (limits.calls >= 0 && diff_has_counts(comparison, change) &&
	    change->calls[BEFORE].mean > 0) {
		change->calls_standing = standing_of(comparison, change, change->calls,
						     limits.calls, change->chances.calls);
		if (change->calls_standing != WITHIN_LIMIT &&
		    diff_is_trifling_count(comparison, change, limits.calls)) {
			change->calls_standing = WITHIN_LIMIT;
			gate->trifles++;
		}
	}
	if (limits.time >= 0 && !change->is_unreliable && !diff_is_absent(change, BEFORE)) {
		change->time_standing = standing_of(comparison, change, change->time, limits.time,
						    change->chances.time);
		if (change->time_standing != WITHIN_LIMIT && is_trifling_time(comparison, change)) {
			change->time_standing = WITHIN_LIMIT;
			gate->trifles++;
		}
	}
	gate->failures += diff_is_over(change);
	gate->undecided += diff_is_undecided(change);
	if (diff_is_undecided(change) && change->verdict == SAME)
		change->verdict = UNDECIDED;
}

static bool has_samples(const struct comparison *comparison, enum side side)
{
	if (diff_has_choice(comparison))
		return comparison->chosen.time[side].mean > 0;
	EACH(run, comparison->runs)
		if (run->side == side && run->time.all > 0)
			return true;
	return false;
}

static void find_gaps(struct comparison *comparison)
{
	const struct change *all = diff_subject(comparison);
	string_list *gaps = &comparison->gate.gaps;
	size_t unreliable = all == &comparison->whole && all->is_unreliable;

	EACH(change, comparison->changes) {
		unreliable += change->is_unreliable;
		if (comparison->limits.calls >= 0)
			check_counted(comparison, change);
	}
	if (comparison->limits.calls >= 0 && all->calls[BEFORE].mean == 0 && gaps->count == 0)
		PUSH(*gaps, format_string("the limit on calls cannot be checked: the chosen "
					  "functions have no counts"));
	if (comparison->limits.time < 0)
		return;
	if (unreliable)
		PUSH(*gaps, format_string("the limit on time cannot be checked for %zu function%s "
					  "with unreliable times",
					  unreliable, unreliable == 1 ? "" : "s"));
	else if (!has_samples(comparison, BEFORE) || !has_samples(comparison, AFTER))
		PUSH(*gaps,
		     format_string("the limit on time cannot be checked: there are no samples "
				   "%s the change; give the program more work",
				   has_samples(comparison, BEFORE) ? "after" : "before"));
}

void diff_apply_limits(struct comparison *comparison)
{
	struct gate_state *gate = &comparison->gate;

	if (!diff_has_limits(comparison))
		return;
	if (gate->obstacles.count > 0) {
		gate->outcome = GATE_NOT_JUDGED;
		return;
	}
	EACH(change, comparison->changes)
		check_limits(comparison, change);
	check_limits(comparison,
		     diff_has_choice(comparison) ? &comparison->chosen : &comparison->whole);
	find_gaps(comparison);
	if (gate->failures > 0)
		diff_find_causes(comparison);
	if (comparison->limits.p99 >= 0)
		diff_limit_p99(comparison);
	gate->outcome = gate->failures	   ? GATE_FAILED
			: gate->gaps.count ? GATE_NOT_JUDGED
			: gate->undecided  ? GATE_UNDECIDED
					   : GATE_PASSED;
}

bool diff_is_below(const struct comparison *comparison, const struct series sides[SIDES],
		   enum side side, double limit)
{
	return noise_exceeds(sides[!side], sides[side], 1 / (1 + limit),
			     CHANCE_OF_EARLY_END * comparison->chance_share);
}

/* Whether a large function seems to have changed by more than LIMIT, but has not been shown to. */
static bool has_suspect(const struct comparison *comparison, double limit)
{
	double least = NOTABLE_SHARE * diff_subject(comparison)->time[BEFORE].mean;
	bool has_limits = diff_has_limits(comparison);

	EACH(change, comparison->changes) {
		const struct series *time = change->time;

		if (fmax(time[BEFORE].mean, time[AFTER].mean) < least ||
		    (has_limits ? diff_is_absent(change, BEFORE) : change->verdict != SAME))
			continue;
		if (noise_exceeds(time[AFTER], time[BEFORE], 1 + limit, CHANCE_OF_SUSPICION) ||
		    (has_limits ? change->is_named && !diff_is_below(comparison, time, AFTER, limit)
				: noise_exceeds(time[BEFORE], time[AFTER], 1 + limit,
						CHANCE_OF_SUSPICION)))
			return true;
	}
	return false;
}

bool diff_is_settled(const struct comparison *comparison)
{
	const struct change *all = diff_subject(comparison);
	const struct series *calls = all->calls, *time = all->time;
	struct limits limits = comparison->limits;

	if (comparison->is_unlike)
		return true;
	if (!diff_has_limits(comparison))
		return !has_suspect(comparison, RESOLUTION) &&
		       (all->verdict != SAME ||
			(diff_is_below(comparison, time, AFTER, RESOLUTION) &&
			 diff_is_below(comparison, time, BEFORE, RESOLUTION)));
	if (comparison->gate.outcome != GATE_PASSED)
		return comparison->gate.outcome != GATE_UNDECIDED;
	if (limits.p99 >= 0 && !diff_is_surely_within_p99(comparison))
		return false;
	return (limits.calls < 0 || calls[BEFORE].squares + calls[AFTER].squares == 0 ||
		diff_is_below(comparison, calls, AFTER, limits.calls)) &&
	       (limits.time < 0 || (diff_is_below(comparison, time, AFTER, limits.time) &&
				    !has_suspect(comparison, limits.time)));
}

/*
 * Looks at nearly the same runs mostly agree, so the shares may add up to more than 1.  The unit
 * test shows that these keep the promise.
 */
double diff_chance_share(size_t pairs)
{
	return fmin(1, 1.5 / (double)pairs);
}

const struct change *diff_nearest_undecided(const struct comparison *comparison)
{
	const struct change *all = diff_subject(comparison);
	const struct change *nearest = diff_is_undecided(all) ? all : NULL;

	/* A forecast of 0 is the furthest. */
	EACH(change, comparison->changes)
		if (diff_is_undecided(change) &&
		    (!nearest || change->runs_needed - 1 < nearest->runs_needed - 1))
			nearest = change;
	return nearest;
}
