#include "features/latency/recorders.h"

#include <string.h>

#include "base/os/pages.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "features/latency/fast_clock.h"
#include "features/latency/open_calls.h"

PER_PROCESS struct recorder *recorders;
size_t recorders_offset_in_thread;

static PER_PROCESS struct recorder *spares;

/* Threads add to their sums without the lock, so a reset leaves those and keeps their negatives. */
static PER_PROCESS struct recorder *negatives;

static struct recorder *add_recorder(void)
{
	struct recorder *recorder = pages_allocate(sizeof *recorder);

	if (recorder) {
		recorder->next = recorders;
		recorders = recorder;
	}
	return recorder;
}

void recorders_lend(struct thread *thread)
{
	if (*recorders_in(thread) || !open_calls_start())
		return;

	struct recorder *recorder = spares ? spares : add_recorder();

	if (recorder) {
		fast_clock_start();
		spares = recorder->next_spare;
		recorder->lease.thread = thread;
		*recorders_in(thread) = recorder;
	}
}

void recorders_take_back(struct thread *thread)
{
	struct recorder *recorder = *recorders_in(thread);

	recorder->lease = (struct lease){ 0 };
	recorder->recent.count = 0;
	recorder->next_spare = spares;
	spares = recorder;
	*recorders_in(thread) = NULL;
}

struct timer_sums *recorders_add_sums(struct recorder *recorder, uint32_t timer)
{
	struct timer_sums *fresh = pages_allocate(sizeof *fresh);

	/* A signal handler may have got there first. */
	if (!atomic_compare_exchange_strong(&recorder->by_timer[timer],
					    &(struct timer_sums *){ NULL }, fresh))
		pages_free(fresh, sizeof *fresh);
	return recorder->by_timer[timer];
}

void recorders_total(uint32_t timer, uint64_t sums[SUMS])
{
	memset(sums, 0, SUMS * sizeof *sums);
	for (const struct recorder *recorder = recorders; recorder; recorder = recorder->next) {
		const struct timer_sums *own = recorder->by_timer[timer];

		/* Backwards, so that a call that is seen to have ended is seen to have begun. */
		for (size_t i = SUMS; own && i-- > 0;)
			sums[i] += __atomic_load_n(&own->sums[i], __ATOMIC_RELAXED);
	}
}

void recorders_reset(void)
{
	static uint64_t sums[SUMS] LARGE;

	if (recorders && !negatives)
		negatives = add_recorder();
	for (uint32_t timer = 1; recorders && timer <= timers_count(); timer++) {
		struct timer_sums *negative = negatives ? recorders_sums(negatives, timer) : NULL;

		recorders_total(timer, sums);
		for (size_t i = 0; negative && i < SUMS; i++)
			if (sums[i])
				negative->sums[i] -= sums[i];
		if (!negative)
			losses_add(LOSS_DETAIL, 1);
	}
}
