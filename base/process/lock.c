#include "base/process/lock.h"

#include "base/os/futex.h"
#include "base/os/valgrind.h"

enum { FREE, HELD, CONTENDED };

static atomic_int state;
static _Alignas(16) char holder_stack[64 * 1024];

void lock_acquire(void)
{
	int expected = FREE;

	if (atomic_compare_exchange_strong(&state, &expected, HELD))
		return;
	while (atomic_exchange(&state, CONTENDED) != FREE)
		futex_wait(&state, CONTENDED, FUTEX_FOR_EVER);
}

void lock_release(void)
{
	if (atomic_exchange(&state, FREE) == CONTENDED)
		futex_wake(&state, 1);
}

signal_mask lock_enter(void)
{
	signal_mask previous = mask_set(MASK_ALL);

	lock_acquire();
	return previous;
}

void lock_leave(signal_mask previous)
{
	lock_release();
	mask_set(previous);
}

void lock_run_on_stack(void (*function)(void *), void *argument)
{
	static bool is_noted;

	if (!is_noted)
		valgrind_note_stack(holder_stack, sizeof holder_stack);
	is_noted = true;
	cpu_call_on_stack(function, argument, holder_stack + sizeof holder_stack);
}

bool lock_reset_in_child(void)
{
	return atomic_exchange(&state, FREE) == FREE;
}
