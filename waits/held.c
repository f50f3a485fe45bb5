#include "waits/held.h"

static void remove_at(size_t position, size_t count)
{
	for (; position + 1 < count; position++)
		own_locks.locks[position] = own_locks.locks[position + 1];
	own_locks.count = count - 1;
}

const void *held_remove(const void *lock)
{
	size_t count = own_locks.count;

	for (size_t i = count; i-- > 0;) {
		if (own_locks.locks[i].lock != lock)
			continue;

		const void *caller = held_lock_caller(&own_locks.locks[i]);

		remove_at(i, count);
		return caller;
	}
	return NULL;
}

/* STACK_COPIES if all are in use. */
static size_t find_free_copy(size_t count)
{
	unsigned used = 0;

	for (size_t i = 0; i < count; i++)
		if (!own_locks.locks[i].caller)
			used |= 1U << own_locks.locks[i].long_copy.number % STACK_COPIES;
	return (size_t)__builtin_ctz(~used);
}

int held_add_slowly(const void *lock, const void *caller, const uintptr_t *stack,
		    uintptr_t frame_pointer, int result)
{
	const struct waits_recorder *recorder = library.recorder;
	size_t count = own_locks.count;

	/* The oldest goes, since it may be one that another thread has unlocked. */
	if (count == MOST_HELD_LOCKS)
		remove_at(0, count--);

	struct held_lock entry = { .lock = lock, .caller = caller };
	size_t number = may_be_unoptimised(stack, frame_pointer, lock) ? find_free_copy(count)
								       : STACK_COPIES;

	if (number < STACK_COPIES && recorder && recorder->copy_stack(number, stack))
		entry = (struct held_lock){ lock, .long_copy = { caller, number } };
	else if (is_in_page(stack, CALLERS_WORDS))
		__builtin_memcpy(entry.words, stack, sizeof entry.words);
	own_locks.locks[count] = entry;
	own_locks.count = count + 1;
	return result;
}
