/*
 * The profile lock.  It guards the thread registry, the module map, every total and the writer.
 *
 * It is held only with all signals blocked, and its holder never waits for the program: it takes
 * no lock of libc's and runs none of the program's code.  So any context may wait for it, signal
 * handlers included.
 */
#ifndef BASE_PROCESS_LOCK_H
#define BASE_PROCESS_LOCK_H

#include "base/os/sys.h"

/* For callers whose signals are all blocked already. */
void lock_acquire(void);
void lock_release(void);

/* Block all signals and acquire.  Pass the result to lock_leave(). */
signal_mask lock_enter(void);
void lock_leave(signal_mask previous);

/* Run FUNCTION on a roomy stack, since the caller's may be tiny.  Needs the lock. */
void lock_run_on_stack(void (*function)(void *), void *argument);

/* Free the lock in a fork child.  Returns whether what it guards is whole: nobody held it. */
bool lock_reset_in_child(void);

#endif
