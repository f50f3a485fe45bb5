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

/* All zeros is an empty one. */
struct stack_cache {
	struct stack_key {
		uintptr_t caller, base;
	} keys[STACK_SETS][STACK_WAYS];
	uint8_t next_way[STACK_SETS];
	struct known_stack stacks[STACK_SETS][STACK_WAYS];
};

/*
 * The id of the innermost frame of the calling THREAD, or 0.  CALLER helps to find it, and with
 * ADDS_CALLER becomes that frame.  Signal-safe, but not reentrant; may take the lock.
 */
uint32_t stacks_take(struct stack_cache *cache, struct thread *thread, uintptr_t caller,
		     bool adds_caller);

/* A stack of which only the innermost ADDRESS is known.  Needs the lock. */
uint32_t stacks_of_one(uintptr_t address);

#endif
