/*
 * One regression puts many functions over a limit: more calls go down to its callees, and more time
 * goes up to its callers.  This follows both back, so that it is reported once.
 */
#include "tool/diff/diff.h"

#include <math.h>

/* A callee has risen like its caller if the caller's relative rise is this share of its own. */
#define LIKE_RISE 0.7

/* A function with this share of the whole, such as main, has unrelated parts below it. */
#define TOP_SHARE 0.9

/* So many functions whose calls rise alike are one regression. */
enum { FEWEST_ALIKE = 3 };

struct means {
	double of[SIDES];
};

/* Amounts for pairs of functions, by their numbers. */
struct pairs {
	struct index keys;
	LIST(struct means) means;
};

/* By a change's number.  The last is for all that is judged. */
struct rise {
	struct change *change; /* NULL if it was not chosen */
	bool has_more_calls;
	bool is_spread;	     /* its parts have risen alike, so none of them is the cause */
	double passed_calls; /* that follow from its callers' */
	double outside_calls;
	double own_time; /* outside any other function that is over a limit */
	double largest_part;
	uint32_t cause; /* NONE until it is known; may be itself */
};

struct link {
	uint32_t cause, effect;
	double share; /* of the effect's rise */
};

struct tracer {
	struct comparison *comparison;
	struct rise *rises;
	uint32_t all;
	LIST(struct link) links;
};

static void add_amount(struct pairs *pairs, const struct comparison *comparison,
		       const struct compared_run *run, uint32_t first, uint32_t second,
		       double amount)
{
	AT_OR_PUSH(pairs->means, index_add(&pairs->keys, first, second), (struct means){ 0 })
		->of[run->side] += amount / (double)comparison->run_counts[run->side];
}

static double rise_at(const struct pairs *pairs, size_t position)
{
	return AT(pairs->means, position)->of[AFTER] - AT(pairs->means, position)->of[BEFORE];
}

static void free_pairs(struct pairs *pairs)
{
	index_free(&pairs->keys);
	free(pairs->means.items);
}

static double rise_of(const struct series sides[SIDES])
{
	return sides[AFTER].mean - sides[BEFORE].mean;
}

static bool is_over(const struct rise *rise)
{
	return rise->change && diff_is_over(rise->change);
}

static bool is_over_time(const struct rise *rise)
{
	return rise->change && rise->change->time_standing == OVER_LIMIT;
}

static bool is_new(const struct rise *rise)
{
	return rise->change && rise->change->verdict == NEW;
}

/* Calls explain a rise in time too, whether or not they have a limit. */
static double limit_on_calls(const struct comparison *comparison)
{
	struct limits limits = comparison->limits;

	return limits.calls < 0	 ? limits.time
	       : limits.time < 0 ? limits.calls
				 : fmin(limits.calls, limits.time);
}

static bool has_more_calls(const struct comparison *comparison, const struct change *change)
{
	double limit = limit_on_calls(comparison);

	return diff_has_counts(comparison, change) &&
	       noise_exceeds(change->calls[AFTER], change->calls[BEFORE], 1 + limit,
			     change->chances.calls) &&
	       (change->calls[BEFORE].mean == 0 || change->calls_standing == OVER_LIMIT ||
		!diff_is_trifling_count(comparison, change, limit));
}

/* A caller's calls explain up to the square of their ratio, as in two nested loops. */
static double calls_passed_on(const struct change *caller, struct means arc)
{
	double rise = arc.of[AFTER] - arc.of[BEFORE];

	if (caller->calls[BEFORE].mean == 0)
		return rise;

	double ratio = caller->calls[AFTER].mean / caller->calls[BEFORE].mean;

	return fmin(rise, arc.of[BEFORE] * (ratio * ratio - 1));
}

static void trace_calls(struct tracer *tracer, const char **names)
{
	const struct comparison *comparison = tracer->comparison;
	struct pairs arcs = { 0 };

	EACH(run, comparison->runs) {
		EACH(arc, run->profile.arcs) {
			uint32_t callee = run->change_of_function[arc->callee.function];

			if (tracer->rises[callee].has_more_calls)
				add_amount(&arcs, comparison, run,
					   run->change_of_function[arc->caller.function], callee,
					   (double)arc->count);
		}
	}
	for (size_t i = 0; i < arcs.means.count; i++) {
		uint32_t from = (uint32_t)AT(arcs.keys.keys, i)->a,
			 to = (uint32_t)AT(arcs.keys.keys, i)->b;
		struct rise *caller = &tracer->rises[from], *callee = &tracer->rises[to];
		double all = rise_of(callee->change->calls);

		if (from != to && rise_at(&arcs, i) > all / 2)
			callee->change->main_caller = names[from];
		if (!caller->has_more_calls) {
			callee->outside_calls += rise_at(&arcs, i);
			continue;
		}

		double passed = calls_passed_on(caller->change, *AT(arcs.means, i));

		callee->passed_calls += passed;
		if (passed > 0)
			PUSH(tracer->links, (struct link){ from, to, passed / all });
	}
	free_pairs(&arcs);
}

/*
 * Each sample belongs to the innermost function on its stack that is over a limit, or to the
 * outermost that is spread.  INSIDE gets the time by that owner and the function that was running,
 * or the new one that led there.  NESTED gets it by that owner and the next such function below it.
 */
static void split_time(const struct tracer *tracer, const struct compared_run *run,
		       struct pairs *inside, struct pairs *nested)
{
	const struct profile *profile = &run->profile;
	uint32_t *owners = allocate(profile->frames.count, sizeof *owners);
	uint32_t *parts = allocate(profile->frames.count, sizeof *parts);
	double *seconds = allocate(profile->frames.count, sizeof *seconds);

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = AT(profile->frames, i);
		uint32_t own = run->change_of_function[frame->at.function];
		uint32_t outer = frame->caller == NONE ? tracer->all : owners[frame->caller];

		owners[i] = is_over(&tracer->rises[own]) && !tracer->rises[outer].is_spread ? own
											    : outer;
		parts[i] = frame->caller != NONE && owners[i] == outer &&
					   is_new(&tracer->rises[parts[frame->caller]])
				   ? parts[frame->caller]
				   : own;
	}
	EACH(sample, profile->samples) {
		uint32_t own = parts[sample->frame];

		seconds[sample->frame] += sample->seconds;
		if (owners[sample->frame] != tracer->all || tracer->rises[own].change)
			add_amount(inside, tracer->comparison, run, owners[sample->frame], own,
				   sample->seconds);
	}
	for (size_t i = profile->frames.count; i-- > 0;) {
		const struct frame *frame = AT(profile->frames, i);
		uint32_t own = run->change_of_function[frame->at.function];
		uint32_t outer = frame->caller == NONE ? tracer->all : owners[frame->caller];

		if (frame->caller != NONE)
			seconds[frame->caller] += seconds[i];
		if (own != outer && is_over(&tracer->rises[own]))
			add_amount(nested, tracer->comparison, run, outer, own, seconds[i]);
	}
	free(owners);
	free(parts);
	free(seconds);
}

/* Without counts, a function that runs more often shows only as all its parts taking longer. */
static void find_spread(struct tracer *tracer)
{
	struct pairs inside = { 0 }, nested = { 0 };
	unsigned *parts = allocate(tracer->all, sizeof *parts);
	double whole = tracer->rises[tracer->all].change->time[BEFORE].mean;

	EACH(run, tracer->comparison->runs)
		split_time(tracer, run, &inside, &nested);
	for (size_t i = 0; i < nested.means.count; i++) {
		uint32_t outer = (uint32_t)AT(nested.keys.keys, i)->a;
		const struct change *caller = tracer->rises[outer].change;
		const struct change *callee = tracer->rises[AT(nested.keys.keys, i)->b].change;

		if (outer == tracer->all || !is_over_time(&tracer->rises[outer]) ||
		    (diff_has_counts(tracer->comparison, callee) &&
		     callee->calls[BEFORE].mean > 0) ||
		    rise_at(&nested, i) < rise_of(callee->time) / 2 ||
		    rise_of(caller->time) * callee->time[BEFORE].mean <
			    LIKE_RISE * rise_of(callee->time) * caller->time[BEFORE].mean)
			continue;
		tracer->rises[outer].is_spread =
			++parts[outer] >= (caller->time[BEFORE].mean < TOP_SHARE * whole ? 2 : 3);
	}
	free(parts);
	free_pairs(&inside);
	free_pairs(&nested);
}

static void trace_time(struct tracer *tracer, const char **names)
{
	struct pairs inside = { 0 }, nested = { 0 };

	find_spread(tracer);
	EACH(run, tracer->comparison->runs)
		split_time(tracer, run, &inside, &nested);
	for (size_t i = 0; i < inside.means.count; i++) {
		struct rise *owner = &tracer->rises[AT(inside.keys.keys, i)->a];
		size_t running = AT(inside.keys.keys, i)->b;

		owner->own_time += rise_at(&inside, i);
		if (rise_at(&inside, i) >
		    fmax(owner->largest_part, rise_of(owner->change->time) / 2)) {
			owner->largest_part = rise_at(&inside, i);
			owner->change->main_part =
				owner == &tracer->rises[running] ? NULL : names[running];
		}
	}
	for (size_t i = 0; i < nested.means.count; i++) {
		uint32_t outer = (uint32_t)AT(nested.keys.keys, i)->a,
			 inner = (uint32_t)AT(nested.keys.keys, i)->b;
		bool goes_down = tracer->rises[outer].is_spread;
		const struct rise *effect = &tracer->rises[goes_down ? inner : outer];

		if (rise_at(&nested, i) > 0 && is_over_time(effect))
			PUSH(tracer->links,
			     (struct link){ goes_down ? outer : inner, goes_down ? inner : outer,
					    rise_at(&nested, i) / rise_of(effect->change->time) });
	}
	free_pairs(&inside);
	free_pairs(&nested);
}

/* Whether it would be over a limit without what others have passed on to it. */
static bool is_own_cause(const struct comparison *comparison, const struct rise *rise)
{
	const struct change *change = rise->change;

	if (rise->has_more_calls && rise_of(change->calls) - rise->passed_calls >
					    limit_on_calls(comparison) * change->calls[BEFORE].mean)
		return true;
	if (!is_over_time(rise) || (rise->has_more_calls && change->verdict != SLOWER_CALLS))
		return false;
	return rise->own_time > comparison->limits.time * change->time[BEFORE].mean &&
	       rise->own_time > fmin(change->time_change.error, rise_of(change->time) / 2);
}

static int compare_links(const void *left, const void *right)
{
	return ORDER(((const struct link *)right)->share, ((const struct link *)left)->share);
}

static void follow_links(struct tracer *tracer)
{
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		EACH(link, tracer->links) {
			uint32_t cause = tracer->rises[link->cause].cause;

			if (cause != NONE && tracer->rises[link->effect].cause == NONE) {
				tracer->rises[link->effect].cause = cause;
				has_grown = true;
			}
		}
	}
}

/* Recursive functions explain each other.  The cause is where the rise comes into their circle. */
static uint32_t find_entry(const struct tracer *tracer)
{
	const struct rise *best = NULL;

	for (const struct rise *rise = tracer->rises; rise < tracer->rises + tracer->all; rise++) {
		if (rise->cause != NONE || (!is_over(rise) && !rise->has_more_calls))
			continue;
		if (!best || rise->outside_calls > best->outside_calls ||
		    (rise->outside_calls == best->outside_calls && rise->own_time > best->own_time))
			best = rise;
	}
	return best ? (uint32_t)(best - tracer->rises) : NONE;
}

static double weight_of(const struct change *change)
{
	return change->calls_standing == OVER_LIMIT ? rise_of(change->calls) : 0;
}

/* A failure on calls, and what else may have risen for the same reason. */
struct alike {
	uint64_t source; /* the name of its main caller; or 0, if it has risen like the whole */
	double rise;	 /* of its calls, as a share */
	struct change **reported;
};

static int compare_rises(const void *left, const void *right)
{
	return ORDER(((const struct alike *)left)->rise, ((const struct alike *)right)->rise);
}

static double share_risen(const struct change *change)
{
	return rise_of(change->calls) / change->calls[BEFORE].mean;
}

static void join(struct alike *first, struct alike *end)
{
	struct change *largest = *first->reported;

	for (const struct alike *other = first; other < end; other++)
		if (weight_of(*other->reported) > weight_of(largest))
			largest = *other->reported;
	for (const struct alike *other = first; other < end; other++)
		*other->reported = largest;
	largest->rises_alike = (size_t)(end - first) - 1;
}

/*
 * A loop that runs longer raises all that it calls, but not its own count; and more input does that
 * to many loops.  Of the failures in REPORTED that have risen alike, the largest takes their place.
 */
static void join_alike(const struct tracer *tracer, struct change **reported)
{
	double whole = share_risen(tracer->rises[tracer->all].change);
	LIST(struct alike) failures = { 0 };

	for (struct change **at = reported; at < reported + tracer->all; at++) {
		if (!*at || (*at)->calls_standing != OVER_LIMIT || (*at)->verdict == SLOWER_CALLS)
			continue;

		double rise = share_risen(*at);

		if (fmin(rise, whole) >= LIKE_RISE * fmax(rise, whole))
			PUSH(failures, (struct alike){ 0, rise, at });
		else if ((*at)->main_caller)
			PUSH(failures, (struct alike){ (uintptr_t)(*at)->main_caller, rise, at });
	}
	SORT_BY_KEY_THEN(failures, compare_rises);
	for (size_t first = 0, end; first < failures.count;) {
		struct alike *least = AT(failures, first);

		for (end = first; end < failures.count &&
				  AT(failures, end)->source == least->source &&
				  LIKE_RISE * LIKE_RISE * AT(failures, end)->rise <= least->rise;)
			end++;
		if (end - first >= FEWEST_ALIKE)
			join(least, failures.items + end);
		first = end - first >= FEWEST_ALIKE ? end : first + 1;
	}
	free(failures.items);
}

/* A cause that is within the limits, such as a new function, is reported by its largest effect. */
static void report_once(struct tracer *tracer)
{
	struct change **reported = allocate(tracer->all, sizeof(struct change *));
	struct rise *all = &tracer->rises[tracer->all];
	bool has_calls = false;

	for (const struct rise *rise = tracer->rises; rise < all; rise++) {
		if (!is_over(rise))
			continue;

		const struct rise *cause = &tracer->rises[rise->cause];
		struct change **best = &reported[rise->cause];

		if (is_over(cause))
			*best = cause->change;
		else if (!*best || weight_of(rise->change) > weight_of(*best))
			*best = rise->change;
		has_calls |= rise->change->calls_standing == OVER_LIMIT;
	}
	join_alike(tracer, reported);
	for (const struct rise *rise = tracer->rises; rise < all; rise++)
		if (is_over(rise) && reported[rise->cause] != rise->change)
			rise->change->follows = reported[rise->cause]->display;
	if ((all->change->calls_standing != OVER_LIMIT || has_calls) &&
	    !is_own_cause(tracer->comparison, all))
		for (uint32_t i = 0; i < tracer->all; i++)
			if (reported[i])
				all->change->follows = reported[i]->display;
	free(reported);
}

/* Only the runs still know the names of functions that were not chosen. */
static const char **find_names(const struct tracer *tracer)
{
	const char **names = allocate(tracer->all, sizeof *names);

	EACH(run, tracer->comparison->runs)
		for (size_t i = 0; i < run->profile.functions.count; i++)
			names[run->change_of_function[i]] = AT(run->profile.functions, i)->display;
	EACH(change, tracer->comparison->changes)
		names[change->number] = change->display;
	return names;
}

static void find_largest_count(const struct comparison *comparison, struct change *all)
{
	EACH(change, comparison->changes)
		if (all->calls_standing == OVER_LIMIT &&
		    rise_of(change->calls) > rise_of(all->calls) / 2)
			all->main_part = change->display;
}

void diff_find_causes(struct comparison *comparison)
{
	struct tracer tracer = { comparison,
				 allocate(comparison->numbers + 1, sizeof *tracer.rises),
				 (uint32_t)comparison->numbers,
				 { 0 } };
	struct change *all = diff_has_choice(comparison) ? &comparison->chosen : &comparison->whole;
	const char **names = find_names(&tracer);

	EACH(change, comparison->changes)
		tracer.rises[change->number] =
			(struct rise){ .change = change,
				       .has_more_calls = has_more_calls(comparison, change) };
	tracer.rises[tracer.all].change = all;
	trace_calls(&tracer, names);
	trace_time(&tracer, names);
	find_largest_count(comparison, all);
	for (uint32_t i = 0; i <= tracer.all; i++)
		tracer.rises[i].cause =
			tracer.rises[i].change && is_own_cause(comparison, &tracer.rises[i]) ? i
											     : NONE;
	SORT(tracer.links, compare_links);
	follow_links(&tracer);
	for (uint32_t entry; (entry = find_entry(&tracer)) != NONE; follow_links(&tracer))
		tracer.rises[entry].cause = entry;
	report_once(&tracer);
	free(names);
	free(tracer.rises);
	free(tracer.links.items);
}
