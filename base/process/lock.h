/*
 * The profile lock.  It guards the thread registry, the module map and every total.
 *
 * It is held only with all signals blocked, and its holder waits neither for the program nor for a
 * disk: it takes no lock of libc's, runs none of the program's code and writes no file.  So any
 * context may wait for it, signal handlers included.  It nests inside the writer's lock.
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

/* Free the lock in a fork child.  Returns whether what it guards is whole: nobody held it. */
bool lock_reset_in_child(void);

#endif
