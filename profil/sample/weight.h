/*
 * How much of a thread's CPU time each signal stands for: what its source could have seen, and no
 * more.  Time that no source saw is given to nothing.  doc/internals.md has the reasoning.
 * Arithmetic only.
 */
#ifndef PROFIL_SAMPLE_WEIGHT_H
#define PROFIL_SAMPLE_WEIGHT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "profil/sample/tick_errors.h"

/* From an interrupt to the handler of its signal, in a slow virtual machine. */
enum { LONGEST_DELIVERY_NS = 250000 };

/* What the handler read on entry. */
struct reading {
	bool from_perf;
	bool in_profiler;
	bool is_user_time_only; /* the timer does not fire for ticks that hit the kernel */
	uint32_t stride;	/* see rate_cap.h */
	int64_t perf_period_ns; /* 0 unless the thread has a perf event, which sees its user time */
	uintptr_t pc;
	int64_t cpu_ns, wall_ns;

	/* For a timer signal only.  The two clocks advance when a tick hits the thread. */
	int64_t ticks_ns, user_ticks_ns;
	int64_t sleeps, preemptions;
	int64_t age_factor; /* see thread_ages.h */
};

struct sleep_costs {
	/* Sums over the last stretches between ticks in which the thread slept. */
	int64_t stretches, sleeps, ran_us, missed_us, granted_us;
	int64_t owed_ns; /* to the next sleep that is seen */
};

struct weight_state {
	struct reading last_tick;
	bool has_had_tick;
	int64_t awake_since_ns;	 /* the CPU clock at the first tick after its last sleep */
	int64_t tick_phase_ns;	 /* on the monotonic clock */
	int64_t signal_delay_ns; /* from the last tick to its signal */
	int64_t perf_ns_since_tick;
	int64_t started_at_ns; /* the CPU clock when sampling began */
	int64_t explained_ns;  /* the sum of all weights */
	/* Weighed, but not yet a whole sample.  Apart, or one source's rounding would go to the
	 * other. */
	int64_t timer_credit_ns, perf_credit_ns;

	/* CPU time that the source has not yet given to any signal. */
	int64_t timer_unspent_ns, perf_unspent_ns;

	int64_t perf_cpu_ns, perf_period_ns, perf_handler_left_ns, user_ns_since_perf;
	int64_t perf_unfinished_ns; /* how much of a period had passed at the last tick */
	bool perf_measures_kernel;  /* as of the last tick */
	uintptr_t perf_pc;

	struct sleep_costs sleep_costs;
	int64_t kernel_owed_ns; /* by perf's account, to the next ticks that hit the kernel */
	int64_t kernel_hit_ns;	/* the CPU clock at the last such tick */
	struct tick_errors errors, kernel_errors;
	/* Other threads read these. */
	atomic_bool is_in_step;		   /* with the tick */
	atomic_bool misjudges_kernel_time; /* although it has a perf event */
};

struct weight {
	uint32_t samples; /* that this signal completes */
	uint32_t grain;	  /* how many samples one independent observation is worth; at least 1 */
};

/* Begin at the clocks in READING.  PHASE is a random number. */
void weight_start(struct weight_state *state, const struct reading *reading, uint64_t phase);

/* The timer was off until READING, so forget all ticks but the last. */
void weight_skip_ticks(struct weight_state *state, const struct reading *reading);

struct weight weight_of_signal(struct weight_state *state, const struct reading *reading);

/* Whether the cost of the thread's sleeps that no tick saw has come to a sample. */
bool weight_is_owed_for_sleeps(const struct weight_state *state);

/* Give that to a sleep that the thread is about to take. */
struct weight weight_of_sleep(struct weight_state *state);

/* Say that the handler ended with the CPU clock at LEFT_NS, so that its time is not charged. */
void weight_discount_handler(struct weight_state *state, const struct reading *reading,
			     int64_t left_ns);

#endif
