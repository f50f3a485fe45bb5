/* Sampling blocked threads, for GMON_CLOCK=wall.  They are read through /proc, and never woken. */
#ifndef FEATURES_WALL_CLOCK_BLOCKED_THREADS_H
#define FEATURES_WALL_CLOCK_BLOCKED_THREADS_H

#include "base/process/threads.h"

/* Charge the time since THREAD was last checked, before its totals are read.  Needs the lock. */
void blocked_threads_settle(struct thread *thread);

/* The innermost frame of THREAD's stack if it is blocked, else 0.  Needs the lock, and stacks. */
uint32_t blocked_threads_find_stack(const struct thread *thread);

#endif
