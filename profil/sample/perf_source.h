/*
 * The perf source: a signal after each period of the thread's user time, for rates above the tick.
 * The thread's timer keeps running beside it, for kernel time and to fall back on.  Signal-safe.
 */
#ifndef PROFIL_SAMPLE_PERF_SOURCE_H
#define PROFIL_SAMPLE_PERF_SOURCE_H

#include "base/process/threads.h"

/* THREAD must be the caller, with signals blocked and the lock free.  A failure is counted. */
void perf_source_start(struct thread *thread);

/* Call at each of its signals, under the same conditions. */
void perf_source_note_signal(struct thread *thread);

/* Start it for another thread, which has no perf event yet.  Needs the lock. */
bool perf_source_start_for(struct thread *thread);

/* Whether any thread has had one. */
bool perf_source_is_in_use(void);

/* Both need the lock. */
void perf_source_stop(struct thread *thread);
void perf_source_stop_if_ignored(struct thread *thread);

#endif
