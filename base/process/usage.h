/* How a thread has spent its life, as the kernel counts it.  Signal-safe. */
#ifndef BASE_PROCESS_USAGE_H
#define BASE_PROCESS_USAGE_H

#include <stdbool.h>

#include "base/os/sys.h"
#include <stdint.h>
#include <sys/types.h>

enum { THREAD_NAME_SIZE = 16 };

struct usage {
	int64_t read_at; /* on the monotonic clock */
	int64_t cpu_ns;
	int64_t tick_ns, user_tick_ns; /* coarse; they give the split into user and kernel */
	int64_t runqueue_ns;
	char name[THREAD_NAME_SIZE];
};

/* Bring all of USAGE up to date for thread TID.  What cannot be read keeps its value. */
void usage_update(struct usage *usage, pid_t tid);

/* The same, but for its name. */
void usage_update_times(struct usage *usage, pid_t tid);

/* The part of the CPU time from FIRST to LAST that was in user code. */
uint64_t usage_user_ns(const struct usage *first, const struct usage *last);

/* Read how long thread TID has waited for a CPU, unless /proc does not say. */
bool usage_read_runqueue(pid_t tid, int64_t *ns);

/* The same for its counts of context switches.  Needs the lock. */
bool usage_read_switches(pid_t tid, uint64_t *sleeps, uint64_t *preemptions);

/* The signals that are pending for it and that it does not block.  Needs the lock. */
signal_mask usage_read_due_signals(pid_t tid);

/* The most memory that the process has had resident, or 0 if /proc does not say.  Needs the lock.
 */
uint64_t usage_read_peak_kib(void);

/* Bring its clocks and name up to date for the calling thread, without touching /proc. */
void usage_update_own(struct usage *usage);

/*
 * Update all of it without /proc, which costs half as much as making a thread.  That works if the
 * caller began at FIRST, under LONGEST_NS ago, and has not slept: it then waited only for a CPU.
 */
bool usage_update_brief(struct usage *usage, const struct usage *first, int64_t longest_ns);

#endif
