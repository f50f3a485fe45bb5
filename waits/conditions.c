/* Conditions, semaphores, barriers and joins. */
#include "waits/locks.h"

static int wait_for_signal(function *next, void *condition, pthread_mutex_t *mutex, long b, long c,
			   bool has_deadline, const void *caller)
{
	return wait_in(next,
		       &(struct wait_call){ WAIT_CONDITION, condition, mutex,
					    mutex_keeps_waiters(mutex), caller,
					    .has_deadline = has_deadline },
		       (long)mutex, b, c);
}

/* Each defines a function of the kind that HEAD gives.  Unused arguments are passed on unread. */
#define CONDITION_WAIT(head, name, is_old, has_deadline)                                           \
	head(int, name, void *condition, pthread_mutex_t *mutex, long b, long c)                   \
	{                                                                                          \
		return wait_for_signal(NEXT_VERSION(function, name, is_old), condition, mutex, b,  \
				       c, has_deadline, CALLER);                                   \
	}

#define WAKE(head, name, is_old, how)                                                              \
	head(int, name, void *object)                                                              \
	{                                                                                          \
		wake(how, object, CALLER);                                                         \
		return NEXT_VERSION(unary, name, is_old)(object);                                  \
	}

#define CONDITION_FUNCTIONS(head, is_old)                                                          \
	CONDITION_WAIT(head, pthread_cond_wait, is_old, false)                                     \
	CONDITION_WAIT(head, pthread_cond_timedwait, is_old, true)                                 \
	WAKE(head, pthread_cond_signal, is_old, RELEASE_SIGNAL)                                    \
	WAKE(head, pthread_cond_broadcast, is_old, RELEASE_BROADCAST)

#define VERSIONED(type, name, age, version, ...)                                                   \
	__asm__(".symver versioned_" #age "_" #name ", " #name version);                           \
	__attribute__((visibility("default"))) type versioned_##age##_##name(__VA_ARGS__);         \
	type versioned_##age##_##name(__VA_ARGS__)
#define OLD_WRAPPER(type, name, ...) VERSIONED(type, name, old, "@GLIBC_2.2.5", __VA_ARGS__)
#define NEW_WRAPPER(type, name, ...) VERSIONED(type, name, new, "@@GLIBC_2.3.2", __VA_ARGS__)

static int wait_for_semaphore(function *next, void *semaphore, long a, long b, bool may_try,
			      const void *caller)
{
	int saved_errno = errno;

	if (!may_try)
		return next(semaphore, a, b, 0);
	if (NEXT_UNARY(sem_trywait)(semaphore) == 0)
		return 0;
	errno = saved_errno;
	return wait_in(next,
		       &(struct wait_call){ WAIT_SEMAPHORE, semaphore, .caller = caller,
					    .has_deadline = a || b },
		       a, b, 0);
}

#define ALWAYS_WAITS(name, kind, is_timed)                                                         \
	WRAPPER(int, name, void *object, long a, long b, long c)                                   \
	{                                                                                          \
		return wait_in(NEXT(name),                                                         \
			       &(struct wait_call){ kind, object, .caller = CALLER,                \
						    .has_deadline = (is_timed) },                  \
			       a, b, c);                                                           \
	}

/* clang-format off */
/* x86-64 still has the conditions from before glibc 2.3.2, whose layout is another. */
#ifdef __x86_64__
CONDITION_FUNCTIONS(OLD_WRAPPER, true)
CONDITION_FUNCTIONS(NEW_WRAPPER, false)
#else
CONDITION_FUNCTIONS(WRAPPER, false)
#endif
CONDITION_WAIT(WRAPPER, pthread_cond_clockwait, false, true)
CONDITION_WAIT(WRAPPER, cnd_wait, false, false)
CONDITION_WAIT(WRAPPER, cnd_timedwait, false, true)
WAKE(WRAPPER, cnd_signal, false, RELEASE_SIGNAL)
WAKE(WRAPPER, cnd_broadcast, false, RELEASE_BROADCAST)
WAKE(WRAPPER, sem_post, false, RELEASE_PLAIN)
ALWAYS_WAITS(pthread_barrier_wait, WAIT_BARRIER, false)
ALWAYS_WAITS(pthread_join, WAIT_JOIN, false)
ALWAYS_WAITS(pthread_timedjoin_np, WAIT_JOIN, true)
ALWAYS_WAITS(pthread_clockjoin_np, WAIT_JOIN, true)
ALWAYS_WAITS(thrd_join, WAIT_JOIN, false)

/* clang-format on */
/* This and the next act on a cancellation even if they need not wait, which a try does not. */
WRAPPER(int, sem_wait, void *semaphore)
{
	NEXT_UNARY(pthread_testcancel)(NULL);
	return wait_for_semaphore(NEXT(sem_wait), semaphore, 0, 0, true, CALLER);
}

WRAPPER(int, sem_timedwait, void *semaphore, const struct timespec *until)
{
	bool is_valid = is_deadline(CLOCK_REALTIME, until);

	if (is_valid)
		NEXT_UNARY(pthread_testcancel)(NULL);
	return wait_for_semaphore(NEXT(sem_timedwait), semaphore, (long)until, 0, is_valid, CALLER);
}

WRAPPER(int, sem_clockwait, void *semaphore, clockid_t clock, const struct timespec *until)
{
	return wait_for_semaphore(NEXT(sem_clockwait), semaphore, clock, (long)until,
				  is_deadline(clock, until), CALLER);
}
