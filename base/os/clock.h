/* Clocks, in nanoseconds.  All are signal-safe, and read 0 if the clock or its thread is gone. */
#ifndef BASE_OS_CLOCK_H
#define BASE_OS_CLOCK_H

#include <time.h>

#include "base/os/sys.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

/* The kernel's three clocks for a thread.  The first two advance only when a tick hits it. */
enum thread_clock { THREAD_TICKS = 0, THREAD_USER_TICKS = 1, THREAD_CPU = 2 };

/* A TID of 0 is the calling thread. */
static inline clockid_t clock_of_thread(pid_t tid, enum thread_clock which)
{
	const unsigned per_thread = 4;

	return (clockid_t)(~(unsigned)tid << 3 | per_thread | which);
}

static inline int64_t clock_read(clockid_t clock)
{
	struct timespec now = { 0 };

	SYS(clock_gettime, clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline int64_t clock_read_thread(pid_t tid, enum thread_clock which)
{
	return clock_read(clock_of_thread(tid, which));
}

static inline int64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / NS_PER_SECOND, .tv_nsec = ns % NS_PER_SECOND };
}

static inline void clock_sleep(int64_t ns)
{
	struct timespec span = clock_timespec(ns);

	SYS(nanosleep, &span, NULL);
}

/* The length of the kernel's tick. */
static inline int64_t clock_tick(void)
{
	struct timespec step = { 0 };

	SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &step);
	/* Emulated kernels report any resolution; real ticks run from 100 to 1000 Hz. */
	if (step.tv_nsec < NS_PER_MS / 2 || step.tv_nsec > 10 * NS_PER_MS)
		return 10 * NS_PER_MS;
	return step.tv_nsec;
}

#endif
