/*
 * The functions that a slow call made far more calls of than the others do.
 *
 * Counts are kept by slice.  The runtime ends one with each slow call of a millisecond or more, but
 * it begins earlier.  So the calls that are usual for that much CPU time are taken off.
 */
#include <math.h>

#include "tool/latency/latency.h"

#define SHORTEST_NS 1000000
#define MANY_SLOW_CALLS (NONE - 1)

enum {
	SLOWER_THAN_MEDIAN = 2,
	FAR_MORE = 3,
	FEWEST_CALLS = 10,
	MOST_CALLEES = 5,
	/*
	 * In slices of over this many times a call's own CPU time, what came before it could pass
	 * for it.  They tell only of callees that are this many times rarer elsewhere; and of none
	 * for a span, which any code may come before.
	 */
	WIDE_SLICES = 3,
	RARE_ELSEWHERE = 20,
};

/* What was counted in the slices of one slow call, or in those of none. */
struct counts {
	double cpu_ns;
	double slow_calls; /* in the last, how many have slices of their own */
	double *calls;	   /* by function */
};

/* Those that the timed function leads to.  Stacks add what it reaches through uncounted code. */
static bool *find_reached(const struct profile *profile, const struct timing *timing)
{
	bool *is_reached = allocate(profile->functions.count, sizeof *is_reached);
	struct index edges = { 0 };

	for (uint32_t i = 0; i < profile->functions.count; i++)
		is_reached[i] = timing->label || i == timing->function;
	EACH(call, timing->slowest)
		EACH(stack, call->stacks)
			EACH(function, stack->functions)
				is_reached[*function] = true;
	EACH(arc, profile->arcs)
		index_add(&edges, arc->caller.function, arc->callee.function);
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		EACH(edge, edges.keys)
			if (is_reached[edge->a] && !is_reached[edge->b])
				has_grown = is_reached[edge->b] = true;
	}
	index_free(&edges);
	return is_reached;
}

/* The position among TIMING's slow calls of the one that SLICE meets; or else their count. */
static uint32_t owner_of(const struct timing *timing, const struct time_slice *slice, double median)
{
	uint32_t none = (uint32_t)timing->slowest.count, owner = none;

	EACH(call, timing->slowest)
		if (call->call->thread == slice->thread && call->running_ns >= SHORTEST_NS &&
		    (double)call->running_ns >= SLOWER_THAN_MEDIAN * median &&
		    slice->start < call->call->start + call->ns && slice->end > call->call->start)
			owner = owner == none ? (uint32_t)(call - timing->slowest.items)
					      : MANY_SLOW_CALLS;
	return owner;
}

static int compare_callees(const void *left, const void *right)
{
	return ORDER(((const struct busy_callee *)right)->calls,
		     ((const struct busy_callee *)left)->calls);
}

static void choose(const struct profile *profile, const struct timing *timing,
		   struct explained_call *call, const struct counts *own, const struct counts *rest)
{
	double before = fmax(0, own->cpu_ns - (double)call->running_ns) / fmax(rest->cpu_ns, 1);
	bool is_wide = own->cpu_ns > WIDE_SLICES * (double)call->running_ns;

	/* One that shares its slices with another has none of its own. */
	if (!call->is_split || own->cpu_ns < (double)call->running_ns / 2 ||
	    (timing->label && is_wide))
		return;
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		double others = rest->calls[i] * before;
		struct busy_callee callee = { i, round(own->calls[i] - others),
					      (rest->calls[i] + others * rest->slow_calls) /
						      fmax((double)timing->calls - rest->slow_calls,
							   1) };

		if (i != timing->function && callee.calls >= FEWEST_CALLS &&
		    callee.calls > fmax((is_wide ? RARE_ELSEWHERE : 1) * others,
					FAR_MORE * callee.usual_calls))
			PUSH(call->callees, callee);
	}
	SORT(call->callees, compare_callees);
	call->callees.count = lesser(call->callees.count, MOST_CALLEES);
}

void latency_find_callees(const struct profile *profile, struct timing *timing)
{
	size_t count = timing->slowest.count;

	if (count == 0 || profile->arcs.count == 0 || profile->options.time_detail == KEEP_TOTALS)
		return;

	double median = latency_percentile(timing, 0.5);
	bool *is_reached = find_reached(profile, timing);
	bool *has_arcs = allocate(profile->threads.count, sizeof *has_arcs);
	uint32_t *owners = allocate(profile->slices.count, sizeof *owners);
	struct counts *counts = allocate(count + 1, sizeof *counts), *rest = &counts[count];

	for (size_t i = 0; i <= count; i++)
		counts[i].calls = allocate(profile->functions.count, sizeof(double));
	for (size_t i = 0; i < profile->slices.count; i++)
		owners[i] = owner_of(timing, AT(profile->slices, i), median);
	EACH(arc, profile->arcs) {
		if (!is_reached[arc->caller.function] || owners[arc->slice] == MANY_SLOW_CALLS)
			continue;
		counts[owners[arc->slice]].calls[arc->callee.function] += (double)arc->count;
		has_arcs[arc->thread] = true;
	}
	for (size_t i = 0; i < profile->slices.count; i++) {
		const struct time_slice *slice = AT(profile->slices, i);

		if (owners[i] != MANY_SLOW_CALLS && has_arcs[slice->thread])
			counts[owners[i]].cpu_ns += (double)slice->cpu_ns;
	}
	for (size_t i = 0; i < count; i++)
		rest->slow_calls += counts[i].cpu_ns > 0;
	for (size_t i = 0; i < count; i++)
		choose(profile, timing, AT(timing->slowest, i), &counts[i], rest);
	for (size_t i = 0; i <= count; i++)
		free(counts[i].calls);
	free(counts);
	free(owners);
	free(has_arcs);
	free(is_reached);
}
