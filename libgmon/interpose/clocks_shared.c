/*
 * Reads of the clock, for libgmon.so.0.  profil/sample/clock_reads.h says what they are needed for.
 *
 * An allocator reads the clock as it starts, when dlsym() might call that allocator again.  So the
 * first two ask the kernel until libc's functions have been looked up.
 */
#include <sys/time.h>

#include "base/os/link.h"
#include "profil/sample/clock_reads.h"
#include "profil/sample/trace.h"

#define WRAPPER EXPORT TRACE_AS_CALLER

/* Inlined, for its wrapper's return address.  The mask keeps any clock from overflowing a gap. */
__attribute__((always_inline)) static inline void note(clockid_t clock, uint64_t seconds,
						       uint64_t ns)
{
	/* The CPU clocks of other threads and processes have negative numbers. */
	if (clock < 0 || clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID)
		clock_reads_note_cpu_clock(&clock_reads_own);
	/* These jump at each tick, which would look like the end of a busy wait. */
	else if (clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_REALTIME_COARSE)
		clock_reads_own.since_tick++;
	else
		clock_reads_note(&clock_reads_own, (uintptr_t)__builtin_return_address(0), clock,
				 (int64_t)((seconds * NS_PER_SECOND + ns) & INT64_MAX / 2));
}

WRAPPER int clock_gettime(clockid_t clock, struct timespec *now)
{
	__typeof__(clock_gettime) *next = LINK_NEXT_IF_KNOWN(clock_gettime);

	if (!next)
		return sys_to_errno(SYS_FOR_PROGRAM(clock_gettime, clock, now));

	int result = next(clock, now);

	if (result == 0)
		note(clock, now->tv_sec, now->tv_nsec);
	return result;
}

/* By another name, because the headers differ on its parameters and say that NOW is never null. */
int get_time_of_day(struct timeval *now, void *zone) __asm__("gettimeofday");

WRAPPER int get_time_of_day(struct timeval *now, void *zone)
{
	__typeof__(get_time_of_day) *next = (void *)LINK_NEXT_IF_KNOWN(gettimeofday);

	if (!next)
		return sys_to_errno(SYS_FOR_PROGRAM(gettimeofday, now, zone));

	int result = next(now, zone);

	if (result == 0 && now)
		note(CLOCK_REALTIME, now->tv_sec, now->tv_usec * NS_PER_US);
	return result;
}

WRAPPER int timespec_get(struct timespec *now, int base)
{
	int result = LINK_NEXT(timespec_get)(now, base);

	if (result == TIME_UTC)
		note(CLOCK_REALTIME, now->tv_sec, now->tv_nsec);
	return result;
}

WRAPPER clock_t clock(void)
{
	clock_t used = LINK_NEXT(clock)();

	clock_reads_note_cpu_clock(&clock_reads_own);
	return used;
}
