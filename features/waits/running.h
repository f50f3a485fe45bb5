/*
 * What a late thread was running while others waited for it, from its samples.  Signal-safe; needs
 * the lock.
 */
#ifndef FEATURES_WAITS_RUNNING_H
#define FEATURES_WAITS_RUNNING_H

#include "features/latency/recent_samples.h"
#include "profil/collect/samples.h"

void running_start(void);
void running_add_samples(struct samples *samples);
void running_end_thread(struct thread *thread);

/* Fill CHOSEN with up to ROOM that stand for THREAD's from START to END.  Returns how many. */
size_t running_between(const struct thread *thread, int64_t start, int64_t end,
		       struct recent_sample *chosen, size_t room);

#endif
