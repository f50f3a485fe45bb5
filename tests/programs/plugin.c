/* A library: -DCALLS=N sets how often its entry calls leaf, and -DNAME what its own work is called.
 */
#include "subject.h"

#ifndef NAME
#define NAME unnamed
#define CALLS 1
#endif

void entry(long ms);
void nap(long us);
void touch_tls(void);

/* Work of a few ms that watches a clock does run in step with the tick, on a crowded CPU. */
COUNTED void NAME(long ms)
{
#ifdef WITHOUT_CLOCKS
	idle_loop(ms * 500000);
#else
	use_ms(ms);
#endif
}

void entry(long ms)
{
	REPEAT(CALLS)
		leaf();
	NAME(ms);
	NO_TAIL_CALL();
}

void nap(long us)
{
	usleep((useconds_t)us);
	NO_TAIL_CALL();
}

void touch_tls(void)
{
	static __thread volatile long touches;

	touches++;
}

#ifdef CONSTRUCTS
__attribute__((constructor)) static void construct(void)
{
	entry(300);
}
#endif

void slow_handler(void);

void slow_handler(void)
{
	use_ms(300);
}
