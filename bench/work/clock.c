/* Nothing but reads of the clock. */
#include <time.h>

#include "work.h"

KEEP static void *worker(void *unused)
{
	struct timespec now;

	for (long i = 0; i < amount; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
