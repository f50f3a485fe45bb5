/*
 * The monotonic clock without a system call.  That takes the CPU's counter, which a thread can ask
 * the kernel to fault on.  Signal-safe.
 */
#ifndef BASE_OS_QUICK_CLOCK_H
#define BASE_OS_QUICK_CLOCK_H

#include <stdatomic.h>

#include "base/os/clock.h"
#include "base/os/link.h"

/* The last readings of the counter and of the clock.  NS is 0 while the counter may be read. */
extern struct last_count {
	uint64_t count;
	_Atomic int64_t ns;
} quick_clock_last;

/* As clock_now().  It may use vector registers. */
static inline int64_t quick_clock_now(void)
{
	struct timespec now = { 0 };

	if (quick_clock_last.ns)
		return clock_now();
	link_libc()->clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* Call before a thread forbids the counter.  No thread reads it afterwards. */
void quick_clock_give_up_counter(void);

#endif
