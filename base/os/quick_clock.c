#include "base/os/quick_clock.h"

#include "base/os/clock.h"
#include "base/os/link.h"

struct last_count quick_clock_last;

int64_t quick_clock_now(void)
{
	struct timespec now = { 0 };

	if (quick_clock_last.ns)
		return clock_now();
	link_libc()->clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void quick_clock_give_up_counter(void)
{
	if (quick_clock_last.ns)
		return;
	quick_clock_last.count = cpu_counter();
	/* Last, so that whoever sees it sees the count.  A clock that is refused reads 0. */
	quick_clock_last.ns = clock_now() | 1;
}
