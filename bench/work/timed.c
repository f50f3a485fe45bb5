/* timed CALLS calls a function that does almost nothing. */
#include <stdlib.h>

static volatile long sink;

__attribute__((noipa)) static void often(long n)
{
	sink = n;
}

__attribute__((noipa)) static void once(long calls)
{
	while (calls-- > 0)
		often(calls);
}

int main(int count, char **arguments)
{
	once(count > 1 ? strtol(arguments[1], NULL, 10) : 0);
	return 0;
}
