/* 160,000 live arcs: 400 callers, each calling 400 leaves.  -DCALLERS=40 gives a tenth. */
#include "work.h"

#ifndef CALLERS
#define CALLERS 400
#endif

#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define FIFTY(f, n, a, b, c, d, e) TEN(f, n##a) TEN(f, n##b) TEN(f, n##c) TEN(f, n##d) TEN(f, n##e)
#define HUNDRED(f, n) FIFTY(f, n, 0, 1, 2, 3, 4) FIFTY(f, n, 5, 6, 7, 8, 9)
#define FOUR_HUNDRED(f) HUNDRED(f, 0) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3)

#define LEAF(n)                                                                                    \
	KEEP static void leaf##n(void)                                                             \
	{                                                                                          \
		BARRIER();                                                                         \
	}
#define CALLER(n)                                                                                  \
	KEEP static void caller##n(void)                                                           \
	{                                                                                          \
		for (int i = 0; i < 400; i++)                                                      \
			leaves[i]();                                                               \
	}
#define NAME_LEAF(n) leaf##n,
#define NAME_CALLER(n) caller##n,

FOUR_HUNDRED(LEAF)
static void (*volatile leaves[])(void) = { FOUR_HUNDRED(NAME_LEAF) };

FOUR_HUNDRED(CALLER)
static void (*const callers[])(void) = { FOUR_HUNDRED(NAME_CALLER) };

KEEP static void *worker(void *unused)
{
	for (long round = 0; round < amount; round++)
		for (int i = 0; i < CALLERS; i++)
			callers[i]();
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
