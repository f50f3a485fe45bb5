/* The process's totals of calls and of threads.  Signal-safe; needs the lock. */
#ifndef LIBGMON_OUTPUT_CALL_TOTALS_H
#define LIBGMON_OUTPUT_CALL_TOTALS_H

#include "base/process/threads.h"
#include "base/util/tally.h"

struct thread_summary {
	uint32_t id;
	pid_t tid;
	struct usage first, last;
};

struct call_totals {
	struct tally arcs; /* by caller and callee, as addresses in the image's file */
	uint64_t ended_thread_count;

	/* For the detail file. */
	struct tally thread_arcs;    /* by thread id, caller's place and callee's place */
	struct vector ended_threads; /* struct thread_summary */

	/* Clocks at the start or the last reset. */
	int64_t started_at, started_at_unix, process_cpu_before, sampler_cpu_before;
};

extern struct call_totals call_totals;

/* Map the first memory now, so that a small profile survives a program that uses up the rest. */
void call_totals_start(void);

/* WHOLE is as for vector_abandon(). */
void call_totals_start_in_child(bool whole);

/* Take every thread's new calls and samples. */
void call_totals_collect(void);

/* Read every live thread's usage.  Count those that sampling has missed, if IS_ENDING. */
void call_totals_update_threads(bool is_ending);

/* Take the last of a thread that is gone. */
void call_totals_close_thread(struct thread *thread);

struct thread_summary call_totals_summarize(const struct thread *thread);

/* Start from zero. */
void call_totals_reset(void);

#endif
