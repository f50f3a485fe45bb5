/*
 * The locks that a thread has, and where it took them.  libgmon-waits.so keeps the list, and the
 * runtime reads it for waits that do not end.  This is a part of library.h.
 */
#ifndef FEATURES_WAITS_HELD_LOCKS_H
#define FEATURES_WAITS_HELD_LOCKS_H

#include <stddef.h>
#include <stdint.h>

/* Few, as the list is thread-local, and libc takes that memory from the thread's stack. */
enum { MOST_HELD_LOCKS = 8, STACK_COPIES = 4, CALLERS_WORDS = 2 };

struct held_lock {
	const void *lock;
	const void *caller; /* the return address of the call that took it; NULL for a LONG_COPY */
	union {
		/* From the caller's stack pointer on, which leads past one small wrapper. */
		uintptr_t words[CALLERS_WORDS];
		struct {
			const void *caller;
			size_t number; /* below STACK_COPIES */
		} long_copy;
	};
};

struct held_locks {
	size_t count;
	struct held_lock locks[MOST_HELD_LOCKS]; /* the oldest first */
};

static inline const void *held_lock_caller(const struct held_lock *held)
{
	return held->caller ? held->caller : held->long_copy.caller;
}

#endif
