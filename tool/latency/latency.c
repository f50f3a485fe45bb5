#include "tool/latency/latency.h"

#include <math.h>

#include "tool/model/match.h"
#include "tool/model/selection.h"

/* A process keeps so many, so past them the merged list would have gaps. */
enum { MOST_SLOW_CALLS = 32 };

const struct percentile latency_percentiles[LATENCY_PERCENTILES] = {
	{ "p50_seconds", "median", 0.5 },
	{ "p90_seconds", "p90", 0.9 },
	{ "p99_seconds", "p99", 0.99 },
	{ "p999_seconds", "p99.9", 0.999 },
};

static void join_buckets(bucket_list *buckets)
{
	size_t kept = 0;

	SORT_BY_KEY(*buckets);
	EACH(bucket, *buckets) {
		if (kept && buckets->items[kept - 1].low_ns == bucket->low_ns)
			buckets->items[kept - 1].calls += bucket->calls;
		else
			buckets->items[kept++] = *bucket;
	}
	buckets->count = kept;
}

static void add_sums(struct timing *timing, const struct timed_calls *timed)
{
	timing->unfinished += timed->numbers[TIMED_UNFINISHED];
	timing->stray_ends += timed->numbers[TIMED_STRAY_ENDS];
	timing->total_ns += (double)timed->numbers[TIMED_TOTAL_NS];
	timing->longest_ns = greater(timing->longest_ns, timed->numbers[TIMED_LONGEST_NS]);
	EACH(bucket, timed->buckets) {
		timing->calls += bucket->calls;
		/* A snapshot may catch a call that is in its bucket and not yet the longest. */
		timing->longest_ns = greater(timing->longest_ns, bucket->low_ns);
		PUSH(timing->buckets, *bucket);
	}
}

static void add_slow_calls(const struct profile *profile, struct timing *timing,
			   const struct timed_calls *timed)
{
	struct stretch range = range_hull(profile);
	uint64_t origin = profile_origin(profile);

	EACH(call, timed->slowest)
		if (AT(profile->threads, call->thread)->is_selected && call->start < range.end &&
		    call->start + call->numbers[SLOW_NS] > range.start)
			PUSH(timing->slowest,
			     (struct explained_call){ call, timed, call->start - origin,
						      .ns = call->numbers[SLOW_NS] });
}

static int compare_calls(const void *left_item, const void *right_item)
{
	const struct explained_call *left = left_item, *right = right_item;

	return left->ns != right->ns ? ORDER(right->ns, left->ns)
				     : ORDER(left->start, right->start);
}

static int compare_timings(const void *left_item, const void *right_item)
{
	const struct timing *left = left_item, *right = right_item;

	return left->longest_ns != right->longest_ns ? ORDER(right->longest_ns, left->longest_ns)
						     : ORDER(left->function, right->function);
}

static timing_list merge(struct profile *profile, bool with_slow_calls)
{
	timing_list timings = { 0 };
	struct index known = { 0 };

	EACH(timed, profile->timed) {
		if (!AT(profile->processes, timed->process)->is_selected)
			continue;

		uint32_t function = timed->label ? NONE
						 : profile_function_at(profile, timed->at.module,
								       timed->at.address);
		struct timing *timing = AT_OR_PUSH(
			timings,
			index_add_string(&known, function, timed->label ? timed->label : ""),
			(struct timing){ .function = function, .label = timed->label });

		add_sums(timing, timed);
		if (with_slow_calls)
			add_slow_calls(profile, timing, timed);
	}
	EACH(timing, timings) {
		join_buckets(&timing->buckets);
		SORT(timing->slowest, compare_calls);
		timing->slowest.count = lesser(timing->slowest.count, MOST_SLOW_CALLS);
	}
	SORT(timings, compare_timings);
	index_free(&known);
	return timings;
}

timing_list latency_sum(struct profile *profile)
{
	return merge(profile, false);
}

timing_list latency_explain(struct profile *profile)
{
	timing_list timings = merge(profile, true);

	latency_find_causes(profile, &timings);
	EACH(timing, timings)
		latency_find_callees(profile, timing);
	return timings;
}

bool latency_is_named(const struct profile *profile, const struct timing *timing,
		      const char *patterns)
{
	if (!patterns)
		return true;

	bool *is_taken = timing->label ? NULL : match_functions(profile, patterns);
	bool takes =
		is_taken ? is_taken[timing->function] : selection_takes(patterns, timing->label, 0);
	string_list each = match_split(patterns);

	EACH(pattern, each)
		takes |= timing->label && selection_takes(*pattern, timing->label, 0);
	strings_free(&each);
	free(is_taken);
	return takes;
}

void latency_free(timing_list *timings)
{
	EACH(timing, *timings) {
		EACH(call, timing->slowest) {
			EACH(stack, call->stacks)
				free(stack->functions.items);
			free(call->stacks.items);
			free(call->callees.items);
			free(call->rival);
		}
		free(timing->slowest.items);
		free(timing->buckets.items);
	}
	free(timings->items);
}

static double middle_of(const struct timing *timing, const struct bucket *bucket)
{
	return fmin((double)(bucket->low_ns + bucket->high_ns) / 2, (double)timing->longest_ns);
}

double latency_at_rank(const struct timing *timing, double rank)
{
	double below = 0;

	EACH(bucket, timing->buckets)
		if ((below += (double)bucket->calls) >= rank && rank < (double)timing->calls)
			return middle_of(timing, bucket);
	return (double)timing->longest_ns;
}

double latency_percentile(const struct timing *timing, double share)
{
	/* 0.9 is a little more than nine tenths. */
	return latency_at_rank(timing, ceil(share * (double)timing->calls - 1e-6));
}

/* The round number after NS, in a series of six to a decade if IS_FINE, and else of three. */
static uint64_t next_bound(uint64_t ns, bool is_fine)
{
	static const uint64_t fine[] = { 15, 20, 30, 50, 70, 100 }, coarse[] = { 20, 50, 100 };
	const uint64_t *step = is_fine ? fine : coarse;
	uint64_t decade = 1;

	while (decade * 10 <= ns)
		decade *= 10;
	while (*step * decade / 10 <= ns)
		step++;
	return *step * decade / 10;
}

bucket_list latency_rows(const struct timing *timing)
{
	enum { WIDEST_FINE_RATIO = 300 };
	bucket_list rows = { 0 };
	uint64_t low = 0;

	EACH(bucket, timing->buckets) {
		bool is_fine = LAST(timing->buckets)->low_ns / WIDEST_FINE_RATIO <
			       AT(timing->buckets, 0)->low_ns;

		while (low <= (uint64_t)middle_of(timing, bucket)) {
			uint64_t next = next_bound(low, is_fine);

			if (rows.count == 1 && LAST(rows)->calls == 0)
				rows.count = 0;
			PUSH(rows, (struct bucket){ low, next - 1, 0 });
			low = next;
		}
		LAST(rows)->calls += bucket->calls;
	}
	return rows;
}
