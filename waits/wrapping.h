/*
 * What the wrappers of libgmon-waits.so have in common.  They may be called before any constructor,
 * from an allocator or from a signal handler, and they change neither a result nor errno.  They
 * keep nothing on the stack that needs undoing, so a thread may be cancelled in one, or jump out of
 * it.
 */
#ifndef WAITS_WRAPPING_H
#define WAITS_WRAPPING_H

#include <errno.h>
#include <time.h>

#include "features/waits/library.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Under another name, since headers may lack the function, or say that it cannot be cancelled. */
#define WRAPPER(type, name, ...)                                                                   \
	__attribute__((visibility("default"))) type wrapped_##name(__VA_ARGS__) __asm__(#name);    \
	type wrapped_##name(__VA_ARGS__)

#define CALLER __builtin_return_address(0)

extern struct waits_library library HIDDEN;
extern THREAD_LOCAL struct held_locks own_locks HIDDEN;

/* As libc writes it into a mutex; 0 until that has been seen. */
extern THREAD_LOCAL pid_t own_tid HIDDEN;

/* Most functions take up to four words and return an int, so one type serves them all. */
typedef int function(void *, long, long, long);

/* The definition of NAME after this library's.  If there is none, one that returns ENOSYS. */
void *find_next(const char *name, bool prefers_old) HIDDEN;

/* Whether that is libc's or libpthread's, and not another wrapper. */
bool next_is_libc(const char *name) HIDDEN;

#define NEXT_VERSION(type, name, prefers_old)                                                      \
	({                                                                                         \
		static void *_Atomic known;                                                        \
		void *definition = atomic_load_explicit(&known, memory_order_relaxed);             \
		if (__builtin_expect(!definition, 0))                                              \
			known = definition = find_next(#name, prefers_old);                        \
		(type *)definition;                                                                \
	})
#define NEXT_AS(type, name) NEXT_VERSION(type, name, false)
#define NEXT(name) NEXT_AS(function, name)

/* For those that take only the object. */
typedef int unary(void *);
#define NEXT_UNARY(name) NEXT_AS(unary, name)

static inline bool has_waiters(const void *object)
{
	return __builtin_expect(
		atomic_load_explicit(&library.waiters[waits_hash(object)], memory_order_relaxed),
		0);
}

/* The thread is in OpenMP's runtime, whose own waits are part of one that is recorded already. */
extern THREAD_LOCAL bool is_in_openmp HIDDEN;

static inline bool wait_begin(const struct wait_call *call)
{
	const struct waits_recorder *recorder = library.recorder;

	return recorder && !is_in_openmp && recorder->begin(call);
}

/* For the RESULT of a POSIX or C11 function.  IF_LATE is the outcome of a timeout. */
static inline enum wait_outcome outcome_of(int result, enum wait_outcome if_late)
{
	enum { C11_TIMED_OUT = 4 };

	if (result == ETIMEDOUT || result == C11_TIMED_OUT)
		return if_late;
	return result == 0 || result == EOWNERDEAD ? OUTCOME_SUCCESS : OUTCOME_FAILURE;
}

/* Record the wait in NEXT(OBJECT, A, B, C), and return its result. */
int wait_in(function *next, const struct wait_call *call, long a, long b, long c) HIDDEN;

static inline void wake(enum wait_release how, const void *object, const void *caller)
{
	if (has_waiters(object))
		library.recorder->wake(how, object, caller);
}

/* Whether libc would take this deadline.  It may refuse one even if there is no need to wait. */
static inline bool is_deadline(clockid_t clock, const struct timespec *until)
{
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && until &&
	       until->tv_nsec >= 0 && until->tv_nsec < 1000000000;
}

#endif
