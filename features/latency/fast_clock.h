/*
 * The clock that times calls.  It reads the CPU's own counter where the kernel trusts that, since
 * the vDSO takes twice as long and may use vector registers.  It runs at the monotonic clock's rate
 * to within 0.1%, from an origin of its own.  Signal-safe.
 */
#ifndef FEATURES_LATENCY_FAST_CLOCK_H
#define FEATURES_LATENCY_FAST_CLOCK_H

#include "base/os/clock.h"
#include "base/os/quick_clock.h"

enum { FAST_CLOCK_SHIFT = 32 };

/* Nanoseconds for each step of the counter, shifted left; or 0 if the counter is not used. */
extern uint64_t fast_clock_step;

/* Call before the first reading.  The first call takes about 0.5 ms.  Needs the lock. */
void fast_clock_start(void);

static inline int64_t fast_clock_at(uint64_t count)
{
	return (int64_t)((unsigned __int128)count * fast_clock_step >> FAST_CLOCK_SHIFT);
}

static inline int64_t fast_clock_now(void)
{
	if (!fast_clock_step)
		return clock_now();
	if (__builtin_expect(quick_clock_last.ns, 0))
		return fast_clock_at(quick_clock_last.count) + clock_now() - quick_clock_last.ns;
	return fast_clock_at(cpu_counter());
}

#endif
