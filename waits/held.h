/* Keeping the calling thread's list of held locks.  Every lock and unlock pays for this. */
#ifndef WAITS_HELD_H
#define WAITS_HELD_H

#include "waits/wrapping.h"

/* The stack pointer of a wrapper's caller.  On aarch64, gcc puts locals above the frame record. */
#if defined __aarch64__ && !defined __clang__
#define CALLERS_STACK ((const uintptr_t *)__builtin_dwarf_cfa())
#else
#define CALLERS_STACK ((const uintptr_t *)__builtin_frame_address(0) + 2)
#endif

/* What a wrapper knows of the call that it is in. */
#define CALLERS_FRAME CALLER, CALLERS_STACK, *(const uintptr_t *)__builtin_frame_address(0)

/* Whether WORDS words share a page with the one below STACK.  The next may be past the stack's end.
 */
static inline bool is_in_page(const uintptr_t *stack, size_t words)
{
	enum { SMALLEST_PAGE = 4096 };

	return (uintptr_t)(stack - 1) % SMALLEST_PAGE < SMALLEST_PAGE - words * sizeof *stack;
}

/*
 * Whether the caller may be the innermost of the calls that make up an unoptimised std::lock_guard.
 * That has a frame pointer, and a small frame in which it has stored its argument.
 */
static inline bool may_be_unoptimised(const uintptr_t *stack, uintptr_t frame_pointer,
				      const void *lock)
{
	enum { WORDS = 4 };
	uintptr_t word = (uintptr_t)lock;

	return __builtin_expect(frame_pointer - (uintptr_t)stack <= WORDS * sizeof *stack, 0) &&
	       (!is_in_page(stack, WORDS) || stack[0] == word || stack[1] == word ||
		stack[2] == word || stack[3] == word);
}

/* Pass CALLERS_FRAME after LOCK, which has been taken.  Returns RESULT, for a tail call. */
int held_add_slowly(const void *lock, const void *caller, const uintptr_t *stack,
		    uintptr_t frame_pointer, int result) HIDDEN;

static inline int held_add(const void *lock, const void *caller, const uintptr_t *stack,
			   uintptr_t frame_pointer, int result)
{
	size_t count = own_locks.count;

	if (__builtin_expect(count == MOST_HELD_LOCKS || !is_in_page(stack, CALLERS_WORDS) ||
				     may_be_unoptimised(stack, frame_pointer, lock),
			     0))
		return held_add_slowly(lock, caller, stack, frame_pointer, result);
	own_locks.locks[count].lock = lock;
	own_locks.locks[count].caller = caller;
	own_locks.locks[count].words[0] = stack[0];
	own_locks.locks[count].words[1] = stack[1];
	own_locks.count = count + 1;
	return result;
}

/* Removes LOCK only if it is the newest, and says whether it was. */
static inline bool held_remove_newest(const void *lock)
{
	size_t count = own_locks.count;

	if (__builtin_expect(count == 0 || own_locks.locks[count - 1].lock != lock, 0))
		return false;
	own_locks.count = count - 1;
	return true;
}

/* Returns the return address of the call that took LOCK, or NULL. */
const void *held_remove(const void *lock) HIDDEN;

#endif
