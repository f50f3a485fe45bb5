/*
 * The kernel checks CPU timers only at its tick.  A thread whose wake-ups are tied to the tick, as
 * in control loops and audio, is then always found in the same code, or is never found at all.  We
 * detect that, and give the thread a perf event; where there is none, we say that its times are
 * skewed.
 */
#ifndef PROFIL_COLLECT_TICK_ALIAS_H
#define PROFIL_COLLECT_TICK_ALIAS_H

#include "base/process/threads.h"

/* Look at THREAD, or at the next few.  Need the lock. */
void tick_alias_check(struct thread *thread);
void tick_alias_check_some(void);

/* THREAD may fall in step where nothing would notice, so give it the event now.  Needs the lock. */
void tick_alias_prevent(struct thread *thread);

/* The same for the calling thread as it starts, without the lock.  A failure is counted. */
void tick_alias_prevent_in_new_thread(struct thread *thread);

void tick_alias_start_in_child(void);

#endif
