/* The sampling signal's handler: it leaves the thread's call stack in the thread's ring. */
#ifndef PROFIL_HANDLER_H
#define PROFIL_HANDLER_H

#include <stdbool.h>

#include "base/process/threads.h"

/* How many samples have interrupted the calling thread. */
extern THREAD_LOCAL volatile unsigned handler_samples_taken;

/* Call again after the process's first pthread_create(), when glibc puts its own handler there. */
void handler_install(void);

/* The caller is about to sleep in libc's FUNCTION: sample it there if its sleeps are owed time. */
void handler_before_sleep(uintptr_t function);

/* Whether another copy of the runtime has the signal already. */
bool handler_is_anothers(void);

/* Whether the calling thread's seccomp filters allow the calls that no handler can do without. */
bool handler_is_allowed(void);

/* Begin sampling THREAD; see the arrive hook in base/process/threads.h.  Harmless if it has begun.
 */
void handler_begin_thread(struct thread *thread, bool is_caller);

/* THREAD is gone.  Needs the lock. */
void handler_end_thread(struct thread *thread);

/* Release THREAD's sources, or give it a timer again.  Both need the lock. */
void handler_stop_thread(struct thread *thread);
void handler_resume_thread(struct thread *thread);

/* Before Linux 5.13 a perf event can outlive an exec, and its signal would kill the new program. */
void handler_before_exec(void);
void handler_after_failed_exec(void);

/* Count THREAD as a loss, once, if it has used plenty of CPU time that no sample explains. */
void handler_count_if_missed(struct thread *thread);

#endif
