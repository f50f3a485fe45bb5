/*
 * Calls that make a thread without pthread_create(), for libgmon.so.0.  Each starts the sampler,
 * which will find that thread.  One for SIGEV_THREAD may be gone before then, so its function
 * attaches it.
 */
#include <mqueue.h>
#include <time.h>

#include "base/os/link.h"
#include "base/process/process.h"
#include "base/process/threads.h"
#include "libgmon/thread_life.h"
#include "profil/collect/timer_sharing.h"

typedef void notifier(union sigval);

/* A notifier gets only the program's own value, so each needs a stand-in to itself. */
#define EACH_STAND_IN(apply) apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7)

#define NAME_STAND_IN(number) stand_in_##number,
#define DEFINE_STAND_IN(number)                                                                    \
	static void stand_in_##number(union sigval value)                                          \
	{                                                                                          \
		threads_self();                                                                    \
		notifiers[number](value);                                                          \
	}

static notifier *_Atomic notifiers[8];

EACH_STAND_IN(DEFINE_STAND_IN)

static notifier *const stand_ins[COUNT_OF(notifiers)] = { EACH_STAND_IN(NAME_STAND_IN) };

/* EVENT, or a COPY of it with a stand-in.  Once those run out, the sampler adopts the threads. */
static struct sigevent *with_stand_in(const struct sigevent *event, struct sigevent *copy)
{
	if (!event || event->sigev_notify != SIGEV_THREAD || !process_is_profiled())
		return (struct sigevent *)event;
	thread_life_expect_unseen_thread();
	*copy = *event;
	for (size_t i = 0; i < COUNT_OF(notifiers); i++) {
		notifier *held = NULL;

		if (atomic_compare_exchange_strong(&notifiers[i], &held,
						   event->sigev_notify_function) ||
		    held == event->sigev_notify_function) {
			copy->sigev_notify_function = stand_ins[i];
			break;
		}
	}
	return copy;
}

EXPORT int timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
	struct sigevent copy;

	timer_sharing_make_room();
	return LINK_NEXT(timer_create)(clock, with_stand_in(event, &copy), timer);
}

EXPORT int mq_notify(mqd_t queue, const struct sigevent *event)
{
	struct sigevent copy;

	return LINK_NEXT(mq_notify)(queue, with_stand_in(event, &copy));
}

/* libc's headers give these so many types that they are declared here, with words for arguments. */
#define WRAP(name)                                                                                 \
	int wrapped_##name(long a, long b, long c, long d) __asm__(#name);                         \
	EXPORT int wrapped_##name(long a, long b, long c, long d)                                  \
	{                                                                                          \
		thread_life_expect_unseen_thread();                                                \
		return LINK_NEXT_AS(wrapped_##name, #name)(a, b, c, d);                            \
	}

WRAP(aio_fsync)
WRAP(aio_fsync64)
WRAP(aio_read)
WRAP(aio_read64)
WRAP(aio_write)
WRAP(aio_write64)
WRAP(getaddrinfo_a)
WRAP(lio_listio)
WRAP(lio_listio64)
