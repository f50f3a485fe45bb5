/* Time, calls and waiting on known lines.  Scenarios find the lines by their text. */
#include "subject.h"

#ifndef CALLS
#define CALLS 1000
#endif

INLINED void tucked_in(long ms)
{
	use_ms(ms);
	REPEAT(CALLS)
		leaf();
}

COUNTED void host(long ms)
{
	work(ms / 2);
	tucked_in(ms);
	NO_TAIL_CALL();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
COUNTED void recurse(long depth)
{
	if (depth > 0)
		recurse(depth - 1);
	else
		work(200);
	NO_TAIL_CALL();
}

static void inlined(void)
{
	host(number_or(0, 300));
}

static void recursive(void)
{
	recurse(50);
}

static pthread_mutex_t free_lock = PTHREAD_MUTEX_INITIALIZER, held_lock = PTHREAD_MUTEX_INITIALIZER;

COUNTED void *take_both(void *unused)
{
	long start = microseconds_on(CLOCK_MONOTONIC);

	pthread_mutex_lock(&free_lock);
	pthread_mutex_lock(&held_lock);
	printf("%f\n", (double)(microseconds_on(CLOCK_MONOTONIC) - start) / 1e6);
	return unused;
}

/* Prints the seconds that were spent waiting. */
static void locks(void)
{
	pthread_mutex_lock(&held_lock);

	pthread_t waiter = start_thread(take_both, NULL);

	usleep(700000);
	pthread_mutex_unlock(&held_lock);
	pthread_join(waiter, NULL);
}

MAIN_WITH_MODES(MODE(inlined), MODE(recursive), MODE(locks))
