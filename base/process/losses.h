/* Whatever the runtime could not record, counted so that it can be said.  Safe in any context. */
#ifndef BASE_PROCESS_LOSSES_H
#define BASE_PROCESS_LOSSES_H

#include <stdint.h>

enum loss {
	LOSS_CALLS,
	LOSS_SAMPLES,
	LOSS_DETAIL,
	LOSS_THREAD_MEMORY,
	LOSS_THREAD_TIMER,
	LOSS_THREAD_PERF,
	LOSS_THREAD_UNSEEN,
	LOSS_THREAD_IN_STEP,
	LOSS_KERNEL_IN_STEP,
	LOSS_SAMPLER,
	LOSS_WAITS,
	LOSS_MODULE_RACE,
	LOSS_PROFIL_TICKS,
	LOSS_FULL_BINS,
	LOSS_SWITCHES,
	LOSS_MARKS,
	LOSS_LOG,
	LOSS_THREAD_POLLED,
	LOSS_RIVALS,
	LOSS_LOG_FULL,
	LOSS_CHILD_SAMPLER,
	LOSS_SANDBOX_SAMPLES,
	LOSS_SANDBOX_FILES,
	LOSS_KERNEL_TIME,
	LOSS_RATE_CUT,
	LOSS_PERF_THROTTLED,
	LOSS_PERF_RECORDS,
	LOSS_STACKS_CUT,
	LOSS_PLUGIN_CALLS,
	LOSS_LATER_MARKS,
	LOSS_NEW_STACKS,
	LOSS_TRAMPOLINES,
	LOSS_RUNTIMES_CALLS,
	LOSS_TIMERS,
	LOSS_TIMED_CALLS,
	LOSS_SPAN_LABELS,
	LOSS_WAIT_EVENTS,
	LOSS_WAIT_STACKS,
	LOSS_TASK_FUNCTIONS,
	LOSS_KINDS
};

void losses_add(enum loss kind, uint64_t amount);

/* Add one, and keep CAUSE, a system call's -errno, for the message. */
void losses_add_failure(enum loss kind, int cause);

uint64_t losses_count(enum loss kind);

/* A name that never changes, for files. */
const char *losses_name(enum loss kind);

/* The words that follow the count. */
const char *losses_description(enum loss kind);

/* Print a line for each kind that has grown since it was last said.  Signals must be blocked. */
void losses_say(void);

/* Keep KIND out of the next losses_say(), and in the detail file. */
void losses_leave_unsaid(enum loss kind);

void losses_forget(enum loss kind);

#endif
