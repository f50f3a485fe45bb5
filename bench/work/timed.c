/* timed CALLS calls a function that does almost nothing. */
#include "work.h"

static volatile long sink;

/* uftrace cannot patch a function that begins by naming a variable. */
KEEP static long often(long n)
{
	return (n ^ 0x5555) * (n + 3);
}

KEEP static void once(long calls)
{
	while (calls-- > 0)
		sink = often(calls);
}

int main(int count, char **arguments)
{
	once(count > 1 ? strtol(arguments[1], NULL, 10) : 0);
	return 0;
}
