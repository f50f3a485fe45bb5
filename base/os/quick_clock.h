/*
 * The monotonic clock without a system call.  That takes the CPU's counter, which a thread can ask
 * the kernel to fault on.  Signal-safe.
 */
#ifndef BASE_OS_QUICK_CLOCK_H
#define BASE_OS_QUICK_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>

/* The last readings of the counter and of the clock.  NS is 0 while the counter may be read. */
extern struct last_count {
	uint64_t count;
	_Atomic int64_t ns;
} quick_clock_last;

/* As clock_now().  It may use vector registers. */
int64_t quick_clock_now(void);

/* Call before a thread forbids the counter.  No thread reads it afterwards. */
void quick_clock_give_up_counter(void);

#endif
