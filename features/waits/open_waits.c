#include "features/waits/open_waits.h"

#include <pthread.h>

#include "base/os/peek.h"
#include "base/os/quick_clock.h"
#include "base/util/bounds.h"
#include "features/waits/calls.h"
#include "features/waits/holders.h"
#include "libgmon/output/call_totals.h"

/* The kernel's id of the thread that WAITER is waiting for, where that is known; else 0. */
static pid_t owner_for(const struct waiter *waiter)
{
	pid_t owner = holders_read_owner(waiter);

	if (waiter->kind == WAIT_JOIN)
		FOR_EACH_THREAD_SLOT(slot)
			owner = waits_of(slot->thread)->handle == waiter->object ? slot->tid
										 : owner;
	return owner || !holders_may_lack_owner(waiter) ? owner : waiter->holder.tid;
}

static const struct thread *find_alive(pid_t tid)
{
	FOR_EACH_THREAD_SLOT(slot)
		if (!slot->thread->exiting && slot->tid == tid)
			return slot->thread;
	return NULL;
}

static uint64_t count_alive(void)
{
	uint64_t count = 0;

	FOR_EACH_THREAD_SLOT(slot)
		count += !slot->thread->exiting;
	return count;
}

static bool may_be_shared(const struct waiter *waiter)
{
	enum { PROCESS_SHARED = 128 };
	struct peek peek = { .copies = &(struct peek_copies){ 0 } };
	int kind = PROCESS_SHARED;

	if (holders_mutex_of(waiter))
		peek_copy(&peek,
			  holders_mutex_of(waiter) + offsetof(pthread_mutex_t, __data.__kind),
			  &kind, sizeof kind);
	return kind & PROCESS_SHARED;
}

static void put_open_wait(struct detail_writer *writer, const struct waiter *waiter, int64_t now,
			  uint64_t threads)
{
	const pid_t owner = owner_for(waiter);
	const struct thread *alive = owner ? find_alive(owner) : NULL;
	const struct wait_log *owners_log = alive ? waits_of(alive)->log : NULL;
	const bool is_gone = owner && !alive;
	const int64_t origin = call_totals.started_at;
	int64_t from, until;

	totals_last_recorded(&from, &until);

	const uint64_t numbers[OPEN_WAIT_NUMBERS] = {
		[OPEN_WAIT_THREAD] = waiter->thread->id,
		[OPEN_WAIT_SITE] = blame_current_site(waiter),
		[OPEN_WAIT_BEGAN_NS] = positive(waiter->began - origin),
		[OPEN_WAIT_FROM_NS] = positive(most(waiter->since, from) - origin),
		[OPEN_WAIT_UNTIL_NS] = positive(least(now, until) - origin),
		[OPEN_WAIT_COUNT] = waiter->is_signalled ? !waiter->mutex_site : waiter->uncounted,
		[OPEN_WAIT_OWNER] = (uint64_t)owner,
		[OPEN_WAIT_OWNER_IS_GONE] = is_gone,
		[OPEN_WAIT_MAY_END] = (waiter->has_deadline && !waiter->is_signalled) ||
				      (is_gone && may_be_shared(waiter)),
		[OPEN_WAIT_THREADS] = threads,
		[OPEN_WAIT_TAKEN_AT] = owner == waiter->holder.tid ? waiter->holder.taken_at : 0,
		[OPEN_WAIT_OWNER_WAITS_FROM_NS] =
			owners_log && owners_log->waiter.is_waiting
				? positive(owners_log->waiter.began - origin)
				: 0,
	};

	if (numbers[OPEN_WAIT_SITE])
		detail_put(writer, DETAIL_OPEN_WAIT, numbers, OPEN_WAIT_NUMBERS, NULL, 0);
}

void open_waits_find_sites(void)
{
	for (const struct wait_log *log = logs; log; log = log->next)
		blame_current_site(&log->waiter);
}

void open_waits_write(struct detail_writer *writer)
{
	int64_t now = quick_clock_now();
	uint64_t threads = count_alive();

	for (const struct wait_log *log = logs; log; log = log->next)
		if (log->waiter.is_waiting)
			put_open_wait(writer, &log->waiter, now, threads);
}
