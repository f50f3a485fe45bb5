/*
 * How much of a thread's CPU time each signal stands for.  Time that no source could have seen goes
 * to no function.  doc/design/sampling.md lists the rules and their reasons.  Arithmetic only.
 */
#ifndef PROFIL_SAMPLE_WEIGHT_H
#define PROFIL_SAMPLE_WEIGHT_H

#include <stdbool.h>
#include <stdint.h>

/* Waking costs CPU time while a tick would still find the CPU idle: up to this much. */
enum { DEAREST_WAKE_UP_NS = 40000 };

/* What a thread did from the tick behind one signal of its timer to the tick behind the next. */
struct stretch {
	int64_t cpu_ns, sleeps, preemptions;
	int64_t user_ns, kernel_ns; /* the ticks that hit it there, as time */
	int64_t age_factor;	    /* see thread_ages.h */
	bool has_event;		    /* a perf event samples its user code */
	bool ends_in_profiler;
	bool has_faults;
	bool is_measured; /* on a nohz_full CPU */
	int64_t measured_kernel_ns;
};

struct weights {
	int64_t awake_ns;      /* CPU time since the first tick after its last sleep */
	int64_t by_event_ns;   /* what the event's signals have stood for in this stretch */
	int64_t unassigned_ns; /* kernel time that ticks have missed, or overcounted if negative */
	int64_t without_kernel_ns; /* CPU time since a tick last hit the kernel */
	int64_t period_ns;	   /* of the source that last saw user code, */
	int64_t seen_until_ns;	   /* and the CPU clock then */
	int64_t unspent_ns;	   /* CPU time that the event's signals have not stood for */
};

struct tick_weight {
	int64_t ns;
	int64_t missed_ns;  /* the stretch's CPU time, less what its ticks and event saw of it */
	int64_t dropped_ns; /* kernel time that has waited too long for a tick */
};

/* A tick in user code signals at once, so many of them mean that the signal was blocked. */
bool weight_is_blocked(struct stretch stretch);

/* CPU_NS is the thread's CPU clock in each of these. */
void weight_start(struct weights *state, int64_t cpu_ns);
struct tick_weight weight_of_tick(struct weights *state, struct stretch stretch, int64_t cpu_ns);
int64_t weight_of_period(struct weights *state, int64_t period_ns, int64_t cpu_ns);

struct weight {
	uint32_t samples;
	uint32_t grain; /* how many samples one independent observation is worth; at least 1 */
};

/*
 * Add NS to *CREDIT, and take whole samples from that once it has reached DUE_NS.  One observation
 * usually stands for USUAL_NS.
 */
struct weight weight_in_samples(int64_t *credit, int64_t ns, int64_t due_ns, int64_t usual_ns);

#endif
