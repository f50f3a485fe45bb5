/* The scheduler log of a thread that perf cannot follow: its counters in /proc, each tick. */
#ifndef PROFIL_POLLS_H
#define PROFIL_POLLS_H

#include "base/threads.h"

/* Log THREAD's state, unless it has not run since the last time.  Signal-safe; needs the lock. */
void polls_collect(struct thread *thread);

#endif
