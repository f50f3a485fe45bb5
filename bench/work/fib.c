/* Nothing but calls. */
#include "work.h"

KEEP static long fib(long n)
{
	long result = n < 2 ? n : fib(n - 1) + fib(n - 2);

	BARRIER();
	return result;
}

KEEP static void *worker(void *unused)
{
	for (long i = 0; i < amount; i++)
		fib(25);
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
