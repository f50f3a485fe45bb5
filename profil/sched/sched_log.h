/*
 * The scheduler log: each thread's context switches, or polls of it where those are refused, and
 * its marks.  Signal-safe.  Without GMON_SCHED, all of these do nothing.
 */
#ifndef PROFIL_SCHED_SCHED_LOG_H
#define PROFIL_SCHED_SCHED_LOG_H

#include "base/process/threads.h"

void sched_log_start_in_child(void);

/* As for the hooks in base/process/threads.h. */
void sched_log_begin_thread(struct thread *thread, bool is_caller);
void sched_log_end_thread(struct thread *thread);

/* The sampler preempts the program too, and should own up to it.  It calls these, unlocked. */
void sched_log_begin_sampler(void);
void sched_log_end_sampler(void);

/* After the log has been cleared, say again which threads are running.  Needs the lock. */
void sched_log_restate(void);

/* Store what is waiting.  Returns whether any ring was filling up.  Both need the lock. */
bool sched_log_collect_thread(struct thread *thread);
bool sched_log_collect(void);

#endif
