/* Sampling blocked threads, for GMON_CLOCK=wall.  They are read through /proc, and never woken. */
#ifndef PROFIL_COLLECT_BLOCKED_THREADS_H
#define PROFIL_COLLECT_BLOCKED_THREADS_H

#include <stdint.h>

#include "base/process/threads.h"

/* Charge ELAPSED_NS to each thread that is blocked.  For the sampler alone; takes the lock. */
void blocked_threads_sample(int64_t elapsed_ns);

/* Charge the time since THREAD was last checked, before its totals are read.  Needs the lock. */
void blocked_threads_settle(struct thread *thread);

#endif
