/*
 * A thread's own call stack, fast enough for every wait.  A walk takes microseconds, so each is
 * kept with the places of its return addresses, and used again while those hold the same values.
 */
#ifndef FEATURES_WAITS_STACKS_H
#define FEATURES_WAITS_STACKS_H

#include "base/process/threads.h"

enum { STACK_SETS = 16, STACK_WAYS = 8, DEEPEST_STACK = 40 };

struct known_stack {
	uint32_t frame, depth;
	uint32_t offsets[DEEPEST_STACK]; /* from the base */
	uintptr_t words[DEEPEST_STACK];
};

/* What a wrapper knows of its caller. */
struct stack_origin {
	uintptr_t caller;    /* its return address; or if IS_AFTER_CALLER, the innermost frame */
	uintptr_t locked_at; /* the return address of the call that took the lock, or 0 */
	bool is_after_caller;
	bool is_shallow; /* keep only the innermost frame, which CALLER alone decides */
};

/* All zeros is an empty one. */
struct stack_cache {
	void *(*start)(void *); /* of the threads that have used it */
	struct stack_key {
		uintptr_t caller, locked_at, base;
	} keys[STACK_SETS][STACK_WAYS];
	uint8_t next_way[STACK_SETS];
	struct known_stack stacks[STACK_SETS][STACK_WAYS];
};

/* The id of the calling THREAD's innermost frame, or 0.  Signal-safe, but not reentrant. */
uint32_t stacks_take(struct stack_cache *cache, struct thread *thread, struct stack_origin origin);

/* A stack of which only the innermost ADDRESS is known.  Needs the lock. */
uint32_t stacks_of_one(uintptr_t address);

#endif
