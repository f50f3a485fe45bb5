#include "base/os/quick_clock.h"

struct last_count quick_clock_last;

void quick_clock_give_up_counter(void)
{
	if (quick_clock_last.ns)
		return;
	quick_clock_last.count = cpu_counter();
	/* Last, so that whoever sees it sees the count.  A clock that is refused reads 0. */
	quick_clock_last.ns = clock_now() | 1;
}
