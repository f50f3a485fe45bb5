/*
 * Sharing each wait among those who made it last.  The events of all threads come here in order of
 * time.  See doc/design/waits.md.  Signal-safe; needs the lock.
 */
#ifndef FEATURES_WAITS_BLAME_H
#define FEATURES_WAITS_BLAME_H

#include "features/waits/library.h"
#include "features/waits/totals.h"

enum { PAST_WAITS = 256, LEFTOVERS = 32 };

struct release {
	int64_t at;
	uint32_t stack;
	const struct waiter *by; /* or NULL, if its own waits are of no interest */
};

/* A thread that has a lock and has yet to release it. */
struct holder {
	pid_t tid;
	uint32_t taken_at; /* a frame, or 0 */
	bool is_waiting;   /* for another lock */
};

/* A thread, as far as its events have been read.  Its memory must never be unmapped. */
struct waiter {
	const struct thread *thread;

	bool is_waiting;
	bool is_signalled; /* it is taking back its condition's mutex, and is in that queue */
	bool has_deadline;
	enum wait_type kind;
	uintptr_t object, mutex, last_semaphore;
	uint64_t tasks; /* as in struct wait_call */
	uint32_t stack, site, mutex_site;
	uint32_t uncounted; /* waits at SITE that have had no time yet */
	int64_t began, queued_at;
	int64_t since;	      /* what came before has been charged */
	int64_t gave_up_at;   /* if not 0, it stays in the queue only to learn who holds the lock */
	struct release waker; /* what has taken it out of its object's queue */
	struct holder holder; /* only while a profile is written */
	struct queue *queue;
	struct waiter *previous, *next;

	struct pending_waits pending;

	/* By site: the part of a late thread's last sample for which the wait had no room. */
	struct leftover {
		uint32_t site, frame;
		int64_t ns;
	} leftovers[LEFTOVERS];

	/* Its last waits, for those who were waiting for it meanwhile. */
	size_t past_count;
	struct past_wait {
		int64_t start, end;
		uintptr_t object;
		uint32_t site, cause;
	} past[PAST_WAITS];
};

/* OTHER is a condition's mutex, or the tasks that are waited for. */
void blame_begin(struct waiter *waiter, int64_t now, enum wait_type kind, uintptr_t object,
		 uintptr_t other, uint32_t stack, bool has_deadline);
void blame_release(enum wait_release how, uintptr_t object, struct release release);
void blame_progress(uintptr_t team, uint64_t task, struct release release);
void blame_end(struct waiter *waiter, int64_t now, enum wait_outcome outcome);

/* Put into slices all that WAITER has, but for a wait that goes on. */
void blame_flush(struct waiter *waiter);

/* The oldest of those that wait for OBJECT, or NULL.  The others are its NEXT. */
struct waiter *blame_first_waiter(uintptr_t object);

/* The site at which WAITER is now. */
uint32_t blame_current_site(const struct waiter *waiter);

void blame_start_in_child(void);

#endif
