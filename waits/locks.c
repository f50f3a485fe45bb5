/* Mutexes and read-write locks.  A lock that is free is taken by trying, and is no wait. */
#include "waits/locks.h"

#include <gnu/libc-version.h>
#include <string.h>

#include "waits/held.h"

extern char __libc_single_threaded __attribute__((weak, visibility("default")));

/* libc's flag, where it has one. */
static const char *is_single_threaded = "";

__attribute__((constructor)) static void find_flag(void)
{
	if (&__libc_single_threaded)
		is_single_threaded = &__libc_single_threaded;
}

/*
 * Returns 0 if the mutex has been taken, EBUSY if there will be a wait, and else leaves it to libc.
 * Robust and priority mutexes are only looked at: a try can leave a dead one locked.  So is any in
 * a process with one thread, where libc's lock is cheaper than its try.
 */
static inline int try_mutex(pthread_mutex_t *mutex)
{
	enum { ROBUST_OR_PRIORITY = 16 | 32 | 64, CEILING = 64, STATE_UNDER_CEILING = 3 };
	int kind = mutex->__data.__kind;

	if (__builtin_expect(!(kind & ROBUST_OR_PRIORITY) && !*is_single_threaded, 1))
		return NEXT_UNARY(pthread_mutex_trylock)(mutex);
	return mutex_word(mutex) & (kind & CEILING ? STATE_UNDER_CEILING : ~0U) ? EBUSY : EAGAIN;
}

static inline bool has_taken(int result)
{
	return result == 0 || result == EOWNERDEAD;
}

__attribute__((noinline)) static int wait_for_lock(void *lock, long a, long b, function *next,
						   enum wait_type kind, const void *caller)
{
	return wait_in(next,
		       &(struct wait_call){ kind, lock, .caller = caller, .has_deadline = a || b },
		       a, b, 0);
}

#define LOCK(name, kind, try, a, b)                                                                \
	int result = (try);                                                                        \
                                                                                                   \
	if (__builtin_expect(result == 0, 1))                                                      \
		return held_add(lock, CALLERS_FRAME, 0);                                           \
	if (result == EBUSY)                                                                       \
		result = wait_for_lock(lock, (long)(a), (long)(b), NEXT(name), kind, CALLER);      \
	else                                                                                       \
		result = NEXT(name)(lock, (long)(a), (long)(b), 0);                                \
	return has_taken(result) ? held_add(lock, CALLERS_FRAME, result) : result

#define TRY_LOCK(name)                                                                             \
	WRAPPER(int, name, void *lock)                                                             \
	{                                                                                          \
		int result = NEXT_UNARY(name)(lock);                                               \
                                                                                                   \
		return has_taken(result) ? held_add(lock, CALLERS_FRAME, result) : result;         \
	}

#define TIMED_LOCK(name, kind, try)                                                                \
	WRAPPER(int, name, void *lock, const struct timespec *until)                               \
	{                                                                                          \
		LOCK(name, kind, is_deadline(CLOCK_REALTIME, until) ? (try) : EINVAL, until, 0);   \
	}

#define PLAIN_LOCK(name, kind, try)                                                                \
	WRAPPER(int, name, void *lock)                                                             \
	{                                                                                          \
		LOCK(name, kind, try, 0, 0);                                                       \
	}

#define TIMED_LOCKS(timed, clocked, kind, try)                                                     \
	TIMED_LOCK(timed, kind, try)                                                               \
	WRAPPER(int, clocked, void *lock, clockid_t clock, const struct timespec *until)           \
	{                                                                                          \
		LOCK(clocked, kind, is_deadline(clock, until) ? (try) : EINVAL, clock, until);     \
	}

static int unlock(void *lock, unary *next, bool keeps_waiters, enum wait_release how,
		  const void *caller)
{
	const void *locked_at = held_remove(lock);

	if (!keeps_waiters)
		return next(lock);

	struct wait_event *event = library.recorder->before_unlock(how, lock, caller);
	int result = next(lock);

	library.recorder->after_unlock(event, result == 0, locked_at);
	return result;
}

static int unlock_mutex(pthread_mutex_t *mutex, unary *next, const void *caller)
{
	return unlock(mutex, next, mutex_keeps_waiters(mutex), RELEASE_PLAIN, caller);
}

/* From 2.25 to 2.29, trying a read-write lock can make its waiters sleep for ever (bug 23844). */
static bool may_try_rwlocks(void)
{
	static atomic_int verdict;

	if (!verdict) {
		const char *version = gnu_get_libc_version();

		verdict = strncmp(version, "2.2", 3) == 0 && version[3] >= '5' ? -1 : 1;
	}
	return verdict > 0;
}

/* As try_mutex().  In those releases, the first word has a bit for a writer and above it readers.
 */
static inline int try_rwlock(void *lock, bool is_for_writing)
{
	enum { WRITE_LOCKED = 2, READERS = ~7 };

	if (may_try_rwlocks())
		return is_for_writing ? NEXT_UNARY(pthread_rwlock_trywrlock)(lock)
				      : NEXT_UNARY(pthread_rwlock_tryrdlock)(lock);
	return *(atomic_int *)lock & (is_for_writing ? WRITE_LOCKED | READERS : WRITE_LOCKED)
		       ? EBUSY
		       : EAGAIN;
}

/* clang-format off */
PLAIN_LOCK(mtx_lock, WAIT_MUTEX, try_mutex(lock))
PLAIN_LOCK(pthread_rwlock_rdlock, WAIT_RWLOCK, try_rwlock(lock, false))
PLAIN_LOCK(pthread_rwlock_wrlock, WAIT_RWLOCK, try_rwlock(lock, true))
TIMED_LOCKS(pthread_mutex_timedlock, pthread_mutex_clocklock, WAIT_MUTEX, try_mutex(lock))
TIMED_LOCKS(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock,
	    WAIT_RWLOCK, try_rwlock(lock, false))
TIMED_LOCKS(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock,
	    WAIT_RWLOCK, try_rwlock(lock, true))
TIMED_LOCK(mtx_timedlock, WAIT_MUTEX, try_mutex(lock))
TRY_LOCK(pthread_mutex_trylock)
TRY_LOCK(pthread_rwlock_tryrdlock)
TRY_LOCK(pthread_rwlock_trywrlock)
TRY_LOCK(mtx_trylock)

/* clang-format on */
/* libc has just taken MUTEX.  With lock elision, it would have changed the kind. */
static void learn_from_libc(const pthread_mutex_t *mutex)
{
	static atomic_int verdict;

	if (!verdict)
		verdict =
			next_is_libc("pthread_mutex_lock") && next_is_libc("pthread_mutex_trylock")
				? 1
				: -1;
	if (verdict > 0 && mutex->__data.__kind == 0 && mutex->__data.__nusers == 1 &&
	    mutex->__data.__owner > 0)
		own_tid = mutex->__data.__owner;
}

/* Does what libc does with a free mutex of the default kind, since a call costs more than that. */
static inline bool take_default_mutex(pthread_mutex_t *mutex)
{
	pid_t tid = own_tid;
	int unlocked = 0;

	if (__builtin_expect(!tid || mutex->__data.__kind != 0, 0))
		return false;
	if (*is_single_threaded && mutex_word(mutex) == 0)
		mutex->__data.__lock = 1;
	else if (!__atomic_compare_exchange_n(&mutex->__data.__lock, &unlocked, 1, false,
					      __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return false;
	mutex->__data.__owner = tid;
	mutex->__data.__nusers++;
	return true;
}

__attribute__((noinline)) static int lock_through_libc(pthread_mutex_t *mutex, const void *caller,
						       const uintptr_t *stack,
						       uintptr_t frame_pointer)
{
	int result = try_mutex(mutex);

	if (result == EBUSY)
		result = wait_for_lock(mutex, 0, 0, NEXT(pthread_mutex_lock), WAIT_MUTEX, caller);
	else if (result != 0)
		result = NEXT_UNARY(pthread_mutex_lock)(mutex);
	if (result == 0 && !own_tid)
		learn_from_libc(mutex);
	return has_taken(result) ? held_add(mutex, caller, stack, frame_pointer, result) : result;
}

WRAPPER(int, pthread_mutex_lock, pthread_mutex_t *mutex)
{
	return __builtin_expect(take_default_mutex(mutex), 1)
		       ? held_add(mutex, CALLERS_FRAME, 0)
		       : lock_through_libc(mutex, CALLERS_FRAME);
}

WRAPPER(int, mtx_unlock, pthread_mutex_t *mutex)
{
	return unlock_mutex(mutex, NEXT_UNARY(mtx_unlock), CALLER);
}

/* An object without a name goes by this place.  Conditions are left out: many serve one wait. */
#define INIT(name, kind)                                                                           \
	WRAPPER(int, name, void *object, long a, long b)                                           \
	{                                                                                          \
		const struct waits_recorder *recorder = library.recorder;                          \
                                                                                                   \
		held_remove(object);                                                               \
		if (recorder)                                                                      \
			recorder->init(kind, object, CALLER);                                      \
		return NEXT(name)(object, a, b, 0);                                                \
	}

/* clang-format off */
INIT(pthread_mutex_init, WAIT_MUTEX)
INIT(mtx_init, WAIT_MUTEX)
INIT(pthread_rwlock_init, WAIT_RWLOCK)
INIT(sem_init, WAIT_SEMAPHORE)

/* clang-format on */
static unary *_Atomic next_unlock;

__attribute__((noinline)) static int find_and_unlock(pthread_mutex_t *mutex, const void *caller)
{
	if (!next_unlock)
		next_unlock = find_next("pthread_mutex_unlock", false);
	return unlock_mutex(mutex, next_unlock, caller);
}

/* By far the most frequent, so its usual path saves no register. */
WRAPPER(int, pthread_mutex_unlock, pthread_mutex_t *mutex)
{
	unary *next = atomic_load_explicit(&next_unlock, memory_order_relaxed);

	return __builtin_expect(next && mutex_word(mutex) <= 1 && held_remove_newest(mutex), 1)
		       ? next(mutex)
		       : find_and_unlock(mutex, CALLER);
}

WRAPPER(int, pthread_rwlock_unlock, void *lock)
{
	unary *next = NEXT_UNARY(pthread_rwlock_unlock);
	bool is_waited_for = has_waiters(lock);

	if (!is_waited_for && held_remove_newest(lock))
		return next(lock);
	return unlock(lock, next, is_waited_for,
		      ((atomic_int *)lock)[RWLOCK_WRITER] ? RELEASE_PLAIN : RELEASE_SHARED, CALLER);
}
