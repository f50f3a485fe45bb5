/* 64 functions of falling cost.  Each is called AMOUNT times, but one 1% more if $MORE is set. */
#include "work.h"

static inline __attribute__((always_inline, no_instrument_function)) void spin(long rounds)
{
	for (unsigned long state = 1; rounds > 0; rounds--) {
		state = state * 3 + (state >> 7);
		__asm__ volatile("" : "+r"(state));
	}
}

#define EIGHT(each, high)                                                                          \
	each(high, 0) each(high, 1) each(high, 2) each(high, 3) each(high, 4) each(high, 5)        \
		each(high, 6) each(high, 7)
#define ALL(each)                                                                                  \
	EIGHT(each, 0)                                                                             \
	EIGHT(each, 1)                                                                             \
	EIGHT(each, 2) EIGHT(each, 3) EIGHT(each, 4) EIGHT(each, 5) EIGHT(each, 6) EIGHT(each, 7)
#define DEFINE(high, low)                                                                          \
	KEEP static void step_##high##low(void)                                                    \
	{                                                                                          \
		spin(40000 / (1 + 8 * (high) + (low)));                                            \
	}
#define CALL(high, low) step_##high##low();

ALL(DEFINE)

static void *worker(void *unused)
{
	for (long i = 0; i < amount; i++) {
		ALL(CALL)
	}
	for (long i = 0; getenv("MORE") && i < amount / 100; i++)
		step_35();
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
