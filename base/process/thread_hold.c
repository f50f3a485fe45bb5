#include "base/process/thread_hold.h"

#include <stdatomic.h>

#include "base/os/clock.h"

enum { OFF, ON, PATIENCE_MS = 1000 };

/* OFF, or ON plus the number of open brackets. */
static atomic_int state;
static bool was_begun;

void thread_hold_begin(void)
{
	state = ON;
	was_begun = true;
}

void thread_hold_end(void)
{
	state = OFF;
}

bool thread_hold_is_on(void)
{
	return state != OFF;
}

const char *thread_hold_why_off(void)
{
	return was_begun
		       ? "the program's malloc() has waited for a thread of its own, which may be "
			 "running that code"
		       : "the program had started threads before libgmon was loaded";
}

static void add_unless_off(int change)
{
	int seen = state;

	while (seen != OFF && !atomic_compare_exchange_weak(&state, &seen, seen + change))
		continue;
}

void thread_hold_enter_program(void)
{
	add_unless_off(1);
}

void thread_hold_leave_program(void)
{
	add_unless_off(-1);
}

void thread_hold_wait(void)
{
	for (int seen, waited_ms = 0; (seen = state) != OFF; clock_sleep(NS_PER_MS)) {
		waited_ms = seen == ON ? 0 : waited_ms + 1;
		if (waited_ms > PATIENCE_MS)
			atomic_compare_exchange_strong(&state, &seen, OFF);
	}
}
