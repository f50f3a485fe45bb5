/* How much of a thread's CPU time each signal stands for.  Arithmetic only. */
#ifndef PROFIL_SAMPLE_WEIGHT_H
#define PROFIL_SAMPLE_WEIGHT_H

#include "profil/sample/thread_state.h"

/* What the handler read on entry. */
struct reading {
	bool from_perf;
	bool has_perf; /* the thread has a perf event, which sees its user time */
	bool in_profiler;
	uintptr_t pc;
	int64_t cpu_ns;
	int64_t ticks_ns, user_ticks_ns; /* for a timer signal only */
	int64_t sleeps;			 /* the same */
};

/* Begin at the clocks in READING.  PHASE is a random number. */
void weight_start(struct weight_state *weights, const struct reading *reading, uint64_t phase);

/* The number of whole samples that this signal completes. */
uint32_t weight_weigh(struct weight_state *weights, const struct reading *reading);

/* Say that the handler ended with the CPU clock at LEFT_NS, so that its time is not charged. */
void weight_discount_handler(struct weight_state *weights, const struct reading *reading,
			     int64_t left_ns);

#endif
