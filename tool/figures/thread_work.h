/* One thread at a time, laid out over a run's bins. */
#ifndef TOOL_FIGURES_THREAD_WORK_H
#define TOOL_FIGURES_THREAD_WORK_H

#include "tool/figures/bins.h"
#include "tool/figures/spinning.h"

/* The bins that a stretch of time touches, from FIRST up to END, and where it lies among them. */
struct bin_span {
	size_t first, end;
	double from, to; /* in bins */
};

/* A stretch of no length touches one bin. */
struct bin_span bin_span_of(const struct concurrency *concurrency, uint64_t start, uint64_t end);

/* The share of SPAN that is in BIN. */
double bin_span_share(struct bin_span span, size_t bin);

/* What one thread did in one bin.  The first two are as in struct load. */
struct work {
	double working, running;
	struct load spinning;
	double yielding;	      /* as in struct bin */
	double sampled, spun, locked; /* seconds of samples */
	double locked_share;	      /* of its work, that needs the interpreter's lock */
	uint64_t visit;		      /* the rest is stale unless this is the current one */
};

/* The running samples of one slice, in seconds. */
struct slice_work {
	double sampled, spun, locked;
	uint32_t next; /* the same thread's, plus 1; or 0 */
};

struct thread_work {
	const struct profile *profile;
	const struct concurrency *concurrency;
	struct slice_work *slices;
	uint32_t *first_slices; /* by thread, plus 1; or 0 */
	double usual_gap;	/* in bins, between a working thread's samples; 0 if none yields */

	/* By bin, one process's work that needs its interpreter's lock; NULL if none has one. */
	struct work *locked;
	uint64_t locked_visit;
	uint32_t locked_process;

	struct work *bins;
	uint64_t visit;
	LIST(size_t) touched; /* the bins in which the thread ran or waited for a CPU */
};

struct thread_work thread_work_start(const struct profile *profile, const struct summary *summary,
				     const struct spinning *spinning,
				     const struct concurrency *concurrency);

/* Lay out THREAD, in place of the one before. */
void thread_work_visit(struct thread_work *work, uint32_t thread);

struct work *thread_work_in(struct thread_work *work, size_t bin);

void thread_work_free(struct thread_work *work);

#endif
