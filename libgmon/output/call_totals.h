/* The process's totals of calls and of threads.  Signal-safe; needs the lock. */
#ifndef LIBGMON_LEDGER_H
#define LIBGMON_LEDGER_H

#include "base/tally.h"
#include "base/threads.h"

struct thread_summary {
	uint32_t id;
	pid_t tid;
	struct usage first, last;
};

struct ledger {
	struct tally arcs; /* by caller and callee, as addresses in the image's file */
	uint64_t ended_thread_count;

	/* For the detail file. */
	struct tally thread_arcs;    /* by thread id, caller's place and callee's place */
	struct vector ended_threads; /* struct thread_summary */

	/* Clocks at the start or the last reset. */
	int64_t started_at, started_at_unix, process_cpu_before, sampler_cpu_before;
};

extern struct ledger ledger;

/* Map the first memory now, so that a small profile survives a program that uses up the rest. */
void ledger_start(void);

/* WHOLE is as for vector_abandon(). */
void ledger_start_in_child(bool whole);

/* Take every thread's new calls and samples. */
void ledger_collect(void);

/* Read every live thread's usage.  Count those that sampling has missed, if IS_ENDING. */
void ledger_update_threads(bool is_ending);

/* Take the last of a thread that is gone. */
void ledger_close_thread(struct thread *thread);

struct thread_summary ledger_summarize(const struct thread *thread);

/* Start from zero. */
void ledger_reset(void);

#endif
