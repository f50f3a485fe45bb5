/* Each timer's slowest calls, and why they were slow.  Signal-safe; needs the lock. */
#ifndef FEATURES_LATENCY_SLOW_CALLS_H
#define FEATURES_LATENCY_SLOW_CALLS_H

#include "features/latency/open_calls.h"
#include "features/latency/recorders.h"

struct ended_call {
	const struct open_call *call;
	struct recorder *recorder; /* of the thread that ended it, with a fresh reading */
	int64_t ns;
};

/* Keep the ended_call at ARGUMENT, if it is still among the slowest.  For cpu_call_on_stack(). */
void slow_calls_add(void *argument);

/* How long the last one that was surely mostly blocked took, or 0.  Needs no lock. */
int64_t slow_calls_blocked_ns(void);

void slow_calls_put(struct detail_writer *writer, uint32_t timer);
void slow_calls_clear(void);

#endif
