/*
 * The lengths of one timer's calls.  Each doubling has 64 buckets, so a bucket's middle is within
 * 0.8% of all that it holds, from a nanosecond to three days.  Only the pages in use take memory.
 */
#ifndef FEATURES_LATENCY_HISTOGRAM_H
#define FEATURES_LATENCY_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

enum {
	HISTOGRAM_STEP_BITS = 6,
	HISTOGRAM_STEPS = 1 << HISTOGRAM_STEP_BITS,
	HISTOGRAM_BITS = 48,
	HISTOGRAM_BUCKETS = (HISTOGRAM_BITS - HISTOGRAM_STEP_BITS + 1) * HISTOGRAM_STEPS,
};

/* The positions in a histogram, which is an array of sums. */
enum {
	SUM_BEGUN,
	SUM_NS,
	SUM_STRAY_ENDS,
	SUM_BUCKETS,
	SUMS = SUM_BUCKETS + HISTOGRAM_BUCKETS,
};

static inline size_t histogram_bucket(uint64_t ns)
{
	unsigned shift =
		(unsigned)(63 - HISTOGRAM_STEP_BITS - __builtin_clzll(ns | HISTOGRAM_STEPS));

	return ns >> HISTOGRAM_BITS ? HISTOGRAM_BUCKETS - 1
				    : (size_t)shift * HISTOGRAM_STEPS + (ns >> shift);
}

/* The shortest length in BUCKET, which may be the one after the last. */
static inline uint64_t histogram_start(size_t bucket)
{
	size_t shift = bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;

	return (uint64_t)(bucket - shift * HISTOGRAM_STEPS) << shift;
}

#endif
