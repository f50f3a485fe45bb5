/*
 * The perf source: a signal after each period of the thread's user time, whatever the tick does.
 * The thread's timer keeps running beside it, for kernel time and to fall back on.  Signal-safe.
 */
#ifndef PROFIL_SAMPLE_PERF_SOURCE_H
#define PROFIL_SAMPLE_PERF_SOURCE_H

#include "base/process/threads.h"

/* Say whether a sampler will call perf_source_check(), from now on. */
void perf_source_set_watched(bool is_watched);

/* Give THREAD, which has no event, one.  Returns 0 or -errno.  Needs the lock unless it is the
 * caller. */
int perf_source_start(struct thread *thread);

/* Call at each of its signals, without the lock.  The kernel says if the event IS_SPENT. */
void perf_source_note_signal(struct thread *thread, bool is_spent);

/* Whether any thread has had one. */
bool perf_source_is_in_use(void);

/*
 * Both need the lock.  The second counts what the event has lost, stops it if it is not heard, and
 * now and then gives it a new period.  For that, no other thread may be using the caller's
 * descriptors.
 */
void perf_source_stop(struct thread *thread);
void perf_source_check(struct thread *thread, bool may_open_files);

#endif
