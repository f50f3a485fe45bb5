/* The timer source: a signal whenever the kernel's tick finds the thread running.  Signal-safe. */
#ifndef PROFIL_SAMPLE_TIMER_SOURCE_H
#define PROFIL_SAMPLE_TIMER_SOURCE_H

#include "base/process/threads.h"

/* Any thread may start another's.  The signal's value is THREAD.  A failure is counted. */
void timer_source_start(struct thread *thread);

void timer_source_stop(struct thread *thread);

#endif
