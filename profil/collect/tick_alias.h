/*
 * The kernel checks CPU timers only at its tick.  A loop that keeps time with the tick, by sleeping
 * or by watching the clock, is then always found in the same code, or is never found at all.  A
 * thread that may be such a loop gets a perf event.  Where there is none and we are sure, we say
 * that its times are skewed.
 */
#ifndef PROFIL_COLLECT_TICK_ALIAS_H
#define PROFIL_COLLECT_TICK_ALIAS_H

#include "base/process/threads.h"
#include "profil/sample/sleep_pattern.h"
#include "profil/sample/weight.h"

/* For THREAD's own handler, at each signal of its timer. */
void tick_alias_note_tick(struct thread *thread, const struct reading *reading);

/* Have the next look give THREAD an event.  Returns whether that is news.  Needs no lock. */
bool tick_alias_suspect(struct thread *thread);

/* Whether the ticks that have hit THREAD show it to be in step.  Needs no lock. */
enum repetition tick_alias_verdict(const struct thread *thread);

/* Look at THREAD, or at the next few.  Need the lock. */
void tick_alias_check(struct thread *thread);
void tick_alias_check_some(void);

/* THREAD may fall in step where nothing would notice, so give it the event now.  Needs the lock. */
void tick_alias_prevent(struct thread *thread);

/* The same for the calling thread as it starts, without the lock.  A failure is counted. */
void tick_alias_prevent_in_new_thread(struct thread *thread);

void tick_alias_start_in_child(void);

#endif
