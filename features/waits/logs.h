/*
 * Each thread's ring buffer of events.  It fills its own without a lock, so that recording adds no
 * contention, and whoever has the lock merges them by time.  Signal-safe.
 */
#ifndef FEATURES_WAITS_LOGS_H
#define FEATURES_WAITS_LOGS_H

#include "features/waits/blame.h"
#include "features/waits/stacks.h"

enum { LOG_EVENTS = 2048 };

/* For the stack of an unlock that is still going on, or that has failed. */
#define STACK_TO_COME UINT32_MAX
#define STACK_OF_NO_EVENT (UINT32_MAX - 1)

enum wait_event_type { WAIT_BEGINS, WAIT_ENDS, WAIT_RELEASES, WAIT_INITIALISES, WAIT_PROGRESSES };

struct wait_event {
	int64_t time;
	uintptr_t object;
	uintptr_t other; /* a condition's mutex, the bits of tasks, or the caller of a release */
	_Atomic uint32_t stack;
	uint8_t type;
	uint8_t detail; /* by type: the kind, the outcome or how it releases */
	bool has_deadline;
};

struct wait_log {
	/* Its thread's. */
	_Atomic uint32_t head;
	bool is_busy;		/* so a signal handler must keep out */
	atomic_uint *raised[2]; /* the library's counters that count this thread */
	struct stack_cache stacks;

	/* Guarded by the lock, and far from those, so that no cache line is shared. */
	_Atomic uint32_t tail;
	uint32_t readable;
	struct wait_log *previous, *next;
	struct waiter waiter;

	struct wait_event events[LOG_EVENTS];
};

static inline uint32_t logs_unread(const struct wait_log *log)
{
	return log->head - log->tail;
}

/* Only for its thread, and if there is room. */
static inline struct wait_event *logs_put(struct wait_log *log, const struct wait_event *event)
{
	uint32_t head = atomic_load_explicit(&log->head, memory_order_relaxed);
	struct wait_event *stored = &log->events[head % LOG_EVENTS];

	*stored = *event;
	/* Pairs with the load in logs_read(). */
	atomic_store_explicit(&log->head, head + 1, memory_order_release);
	return stored;
}

/* The rest need the lock. */
extern struct wait_log *logs;

/* NULL if memory ran out. */
struct wait_log *logs_open(const struct thread *thread);
void logs_close(struct wait_log *log);

/*
 * Pass on the events up to NOW, but stop at a stack that is yet to come, unless that is from before
 * FORCED_UNTIL.  Returns the most that any log had.
 */
uint32_t logs_read(int64_t now, int64_t forced_until);

void logs_start_in_child(void);

#endif
