/* What sampling keeps for each thread, in the thread's record. */
#ifndef PROFIL_SAMPLE_THREAD_STATE_H
#define PROFIL_SAMPLE_THREAD_STATE_H

#include "base/process/threads.h"

/*
 * The signal that both sources send.  glibc keeps it for setuid(), so the program can neither
 * block nor catch it, and its SIGPROF stays its own.
 */
enum { SAMPLE_SIGNAL = 33 };

/* Where a sample counts: its histogram bin, and its stack's innermost frame.  0 means nowhere. */
struct site {
	uintptr_t bin;
	uint32_t frame;
};

/* Belongs to the thread's own signal handler. */
struct weight_state {
	int64_t ticks_seen_ns, user_ticks_seen_ns; /* those clocks at the last timer signal */
	int64_t started_at_ns;			   /* the CPU clock when sampling began */
	int64_t accounted_ns;			   /* how much of it since is spoken for */
	int64_t explained_ns;			   /* and how much of that by a signal's place */
	int64_t credit_ns;			   /* weighed, but not yet a whole sample */
	int64_t user_ns_since_perf;
	int64_t perf_handler_left_ns;
	uintptr_t perf_pc;

	/* Over the last timer signals: by how much each tick misjudged the CPU time, in
	 * microseconds. */
	struct tick_errors {
		int64_t last_cpu_ns, sleeps_before;
		int64_t ticks, error_sum, error_squares;
	} errors;
	atomic_bool is_in_step; /* with the tick; the sampler reads this */
};

/* Belongs to the sampler. */
struct waiting {
	int64_t cpu_ns; /* while this stands still, so does the thread */
	bool is_blocked, lacks_callers;
	struct site site;
	int64_t credit_ns;
};

struct sampling {
	bool has_begun, has_timer, was_missed;
	int timer;
	bool perf_is_first_period, has_tried_perf, aliasing_is_settled;
	_Atomic int64_t last_signal_cpu_ns, last_signal_sleeps;
	void *_Atomic perf_ring; /* the lock guards what it points to */
	_Atomic uint64_t perf_signals;
	uint64_t perf_signals_checked, perf_periods_checked; /* when the signals last moved */
	struct weight_state weights;
	struct waiting waiting;
	_Atomic uint32_t ring_head, ring_tail;
	uintptr_t ring[];
};

#endif
