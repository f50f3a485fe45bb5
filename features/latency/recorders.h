/*
 * What a thread needs in order to time calls.  It gets a recorder at its first call.  When it is
 * gone, that goes to another thread with its sums intact, so memory is bounded by the number of
 * threads at one time.  Signal-safe.
 */
#ifndef FEATURES_LATENCY_RECORDERS_H
#define FEATURES_LATENCY_RECORDERS_H

#include "base/process/threads.h"
#include "features/latency/histogram.h"
#include "features/latency/readings.h"
#include "features/latency/recent_samples.h"
#include "features/latency/timers.h"

/* Only the recorder's thread writes these, until it is gone. */
struct timer_sums {
	uint64_t depth;		   /* of spans that have begun and not ended */
	uintptr_t outermost_frame; /* of its open calls, unless that one was abandoned; or 0 */
	int64_t explained_at;	   /* when the last slow one had been dealt with */
	uint64_t sums[SUMS];
};

struct recorder {
	struct recorder *next, *next_spare;
	struct lease {
		struct thread *thread;
		uint64_t open_calls; /* 0 if it is in none, unless one was abandoned or moved */
		struct reading reading;
		int64_t may_read_at, innermost_start;

		/* The last look at it.  The lock guards these. */
		int64_t looked_cpu_ns;
		uint32_t blocked_frame;
	} lease;
	struct timer_sums *_Atomic by_timer[MOST_TIMERS];
	struct recent_samples recent; /* the lock guards it */
};

/* Every one, lent or not.  The lock guards the list. */
extern struct recorder *recorders;

extern size_t recorders_offset_in_thread;

/* Where THREAD's is, or NULL. */
static inline struct recorder **recorders_in(const struct thread *thread)
{
	return (struct recorder **)((char *)thread + recorders_offset_in_thread);
}

/* Both need the lock.  The first does nothing if memory ran out. */
void recorders_lend(struct thread *thread);
void recorders_take_back(struct thread *thread);

/* For RECORDER's thread.  NULL if memory ran out. */
struct timer_sums *recorders_add_sums(struct recorder *recorder, uint32_t timer);

static inline struct timer_sums *recorders_sums(struct recorder *recorder, uint32_t timer)
{
	struct timer_sums *sums = recorder->by_timer[timer];

	return sums ? sums : recorders_add_sums(recorder, timer);
}

/* Set SUMS to TIMER's, over all threads since the last reset.  Both need the lock. */
void recorders_total(uint32_t timer, uint64_t sums[SUMS]);
void recorders_reset(void);

#endif
