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

/* By how much each of the last ticks misjudged the CPU time, in microseconds. */
struct tick_errors {
	int64_t sleeps_before;
	int64_t ticks, sum, squares;
};

struct sleep_costs {
	/* Sums over the last stretches between ticks in which the thread slept. */
	int64_t stretches, sleeps, ran_us, missed_us, granted_us;
	int64_t owed_ns; /* to the next sleep that is seen */
};

struct weight_state {
	struct reading last_tick;
	bool has_had_tick;
	int64_t awake_since_ns; /* the CPU clock at the first tick after its last sleep */
	int64_t perf_ns_since_tick;
	int64_t started_at_ns; /* the CPU clock when sampling began */
	int64_t explained_ns;  /* the sum of all weights */
	int64_t credit_ns;     /* weighed, but not yet a whole sample */

	/* CPU time that the source has not yet given to any signal. */
	int64_t timer_unspent_ns, perf_unspent_ns;

	int64_t perf_cpu_ns, perf_period_ns, perf_handler_left_ns, user_ns_since_perf;
	uintptr_t perf_pc;

	struct sleep_costs sleep_costs;
	struct tick_errors errors;
	atomic_bool is_in_step; /* with the tick; other threads read this */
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
