/* What this feature keeps for each thread. */
#ifndef FEATURES_WAITS_THREAD_WAITS_H
#define FEATURES_WAITS_THREAD_WAITS_H

#include "features/waits/logs.h"

/* Enough for the calls of an unoptimised std::scoped_lock. */
struct stack_copy {
	uintptr_t from;
	size_t size;
	uintptr_t words[62];
};

/* In each thread's record, at this offset. */
extern size_t thread_waits_offset;

struct thread_waits {
	struct wait_log *log; /* from its first event on */
	uintptr_t handle;     /* its pthread_t */
	uint32_t last_sample; /* that frame */
	const struct held_locks *held;
	struct stack_copy copies[STACK_COPIES];
};

static inline struct thread_waits *waits_of(const struct thread *thread)
{
	return (struct thread_waits *)((char *)thread + thread_waits_offset);
}

#endif
