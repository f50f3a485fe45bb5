#include "features/waits/open_waits.h"

#include <pthread.h>

#include "base/os/peek.h"
#include "base/util/bounds.h"
#include "features/waits/calls.h"
#include "libgmon/output/call_totals.h"

static uintptr_t mutex_of(const struct waiter *waiter)
{
	return waiter->is_signalled	    ? waiter->mutex
	       : waiter->kind == WAIT_MUTEX ? waiter->object
					    : 0;
}

/* The kernel's id of the thread that WAITER is waiting for, where the object tells; else 0. */
static uint64_t owner_for(const struct waiter *waiter)
{
	struct peek peek = { .copies = &(struct peek_copies){ 0 } };
	uintptr_t mutex = mutex_of(waiter);
	pid_t owner = 0;

	if (mutex)
		peek_copy(&peek, mutex + offsetof(pthread_mutex_t, __data.__owner), &owner,
			  sizeof owner);
	else if (waiter->kind == WAIT_RWLOCK)
		peek_copy(&peek, waiter->object + RWLOCK_WRITER * sizeof(int), &owner,
			  sizeof owner);
	else if (waiter->kind == WAIT_JOIN)
		FOR_EACH_THREAD_SLOT(slot)
			owner = waits_of(slot->thread)->handle == waiter->object ? slot->tid
										 : owner;
	return positive(owner);
}

/* How many threads have not ended; or if TID is not 0, whether that one is among them. */
static uint64_t count_alive(uint64_t tid)
{
	uint64_t count = 0;

	FOR_EACH_THREAD_SLOT(slot)
		count += !slot->thread->exiting && (!tid || (uint64_t)slot->tid == tid);
	return count;
}

static bool may_be_shared(const struct waiter *waiter)
{
	enum { PROCESS_SHARED = 128 };
	struct peek peek = { .copies = &(struct peek_copies){ 0 } };
	int kind = PROCESS_SHARED;

	if (mutex_of(waiter))
		peek_copy(&peek, mutex_of(waiter) + offsetof(pthread_mutex_t, __data.__kind), &kind,
			  sizeof kind);
	return kind & PROCESS_SHARED;
}

static void put_open_wait(struct detail_writer *writer, const struct waiter *waiter, int64_t now,
			  uint64_t threads)
{
	const uint64_t owner = owner_for(waiter);
	const bool is_gone = owner && !count_alive(owner);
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
		[OPEN_WAIT_OWNER] = owner,
		[OPEN_WAIT_OWNER_IS_GONE] = is_gone,
		[OPEN_WAIT_MAY_END] = (waiter->has_deadline && !waiter->is_signalled) ||
				      (is_gone && may_be_shared(waiter)),
		[OPEN_WAIT_THREADS] = threads,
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
	int64_t now = wait_calls_clock();
	uint64_t threads = count_alive(0);

	for (const struct wait_log *log = logs; log; log = log->next)
		if (log->waiter.is_waiting)
			put_open_wait(writer, &log->waiter, now, threads);
}
