/*
 * Who has a lock that is still waited for, and where they took it.  No unlock has told that, so it
 * comes from each thread's list of held locks.  Signal-safe; needs the lock, but for the first.
 */
#ifndef FEATURES_WAITS_HOLDERS_H
#define FEATURES_WAITS_HOLDERS_H

#include "features/waits/blame.h"

/* For struct waits_recorder. */
bool holders_copy_stack(size_t number, const uintptr_t *stack);

/* Remember the locks with which THREAD, the caller, ends. */
void holders_note_exit(const struct thread *thread);

/* Fill in each waiter's HOLDER.  This may add frames. */
void holders_find(int64_t now);

/* The kernel's id of the thread that WAITER's lock names as its owner, or 0. */
pid_t holders_read_owner(const struct waiter *waiter);

/* The mutex that WAITER waits for, or 0. */
static inline uintptr_t holders_mutex_of(const struct waiter *waiter)
{
	return waiter->is_signalled	    ? waiter->mutex
	       : waiter->kind == WAIT_MUTEX ? waiter->object
					    : 0;
}

/* Readers leave no tid in a lock, and OpenMP's runtimes none that is documented. */
static inline bool holders_may_lack_owner(const struct waiter *waiter)
{
	return waiter->kind == WAIT_RWLOCK || waiter->kind == WAIT_OPENMP_CRITICAL ||
	       waiter->kind == WAIT_OPENMP_LOCK;
}

void holders_start_in_child(void);

#endif
