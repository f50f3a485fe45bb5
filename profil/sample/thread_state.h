/* What sampling keeps for each thread, in the thread's record. */
#ifndef PROFIL_SAMPLE_THREAD_STATE_H
#define PROFIL_SAMPLE_THREAD_STATE_H

#include "base/process/threads.h"
#include "profil/sample/rate_cap.h"
#include "profil/sample/skew.h"
#include "profil/sample/thread_ages.h"

/*
 * The signal that both sources send.  glibc keeps it for setuid(), so the program can neither
 * block nor catch it, and its SIGPROF stays its own.
 */
enum { SAMPLE_SIGNAL = 33 };

/* From an interrupt to the handler of its signal, in a slow virtual machine. */
enum { LONGEST_DELIVERY_NS = 250000 };

/* Ticks judge kernel time by the periods that end between them, so no period is longer. */
enum { LONGEST_PERIOD_TICKS = 4 };

/* Changed under the lock, or by the thread itself before it has a timer. */
struct timer_state {
	int id;
	atomic_bool is_running, is_user_time_only;
	atomic_bool was_restarted; /* so the ticks since the last signal are of no use */
	bool is_waiting;	   /* for the budget to allow it */
	bool was_counted;	   /* as a loss */
	int64_t cpu_at_last_look;
};

/* As of the last tick that signalled.  Only the thread's handler writes it. */
struct last_tick {
	_Atomic int64_t cpu_ns, ticks_ns, switches;
	int64_t user_ticks_ns, sleeps, faults;
	int64_t phase_ns; /* of ticks, on the monotonic clock */
};

/* Changed under the lock, or by the thread itself as it starts. */
struct perf_state {
	void *_Atomic ring;	      /* NULL without an event */
	_Atomic int64_t period_ns;    /* that its signals stand for */
	_Atomic int64_t first_due_ns; /* the CPU clock at its first signal, until that comes */
	_Atomic uint64_t signals;     /* that the handler has had, from all its events */
	_Atomic uint32_t user_ticks;  /* since the last of those */
	uint32_t stride;	      /* that the period was made for; 0 for a random one */
	int64_t next_permille;	      /* by which the next period is off; 0 to draw one */
	uint64_t sent, head;	      /* signals, by the rings; and how far this one is read */
	uint64_t signals_at_start, signals_checked, sent_when_heard;
};

/* For source_choice.c, under the lock. */
struct choice {
	int64_t cpu_ns, wall_ns, switches; /* at the last review */
	int64_t retry_at_ns;		   /* on the CPU clock, after a failure */
	bool needs_event;		   /* whatever that costs */
	bool is_among_skewed;		   /* see thread_ages_have_gaps() */
	bool was_counted;		   /* as a loss */
};

/* CPU time since the last reset.  Only the thread's handler adds to it. */
struct misjudged {
	_Atomic int64_t all_ns;		/* that has been weighed, rightly or not */
	_Atomic int64_t skewed_ns;	/* by ticks alone */
	_Atomic int64_t unexplained_ns; /* by those */
	_Atomic int64_t kernel_ns;	/* by ticks beside an event */
	_Atomic int64_t blocked_ns;	/* that no signal reached */
};

struct sampling {
	bool has_begun, began_at_birth;
	unsigned suspensions;
	int64_t started_at_ns; /* on the CPU clock */
	struct timer_state timer;
	struct perf_state perf;
	struct choice choice;

	/* The rest belongs to the thread's own signal handler. */
	struct last_tick last_tick;
	struct weights weights;
	/* Weighed, but not yet a whole sample.  Apart, or one's rounding would go to the other. */
	int64_t timer_credit_ns, perf_credit_ns;
	int64_t handler_left_ns, timer_signals_ns; /* the CPU clock then, and all that those took */
	int64_t unsampled_kernel_ns;		   /* see cpu_mode.h */
	unsigned signals;
	age_set ages_hit;
	struct rate_cap rate_cap;
	struct skew_errors errors;
	struct misjudged misjudged;

	_Atomic uint32_t ring_head, ring_tail;
	uintptr_t ring[];
};

/* Without the signals, which would make the threads that ticks hit seem older than the others. */
static inline int64_t sampling_age(const struct sampling *sampling, int64_t cpu_ns)
{
	return cpu_ns - sampling->started_at_ns - sampling->timer_signals_ns;
}

#endif
