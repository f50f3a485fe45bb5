/*
 * What a thread's reads of the clock say about it.  A loop that never sleeps can keep time with the
 * tick only by watching a clock.  Arithmetic only.
 */
#ifndef PROFIL_SAMPLE_CLOCK_READS_H
#define PROFIL_SAMPLE_CLOCK_READS_H

#include "base/os/clock.h"
#include "profil/sample/sleep_pattern.h"

/* Starts as zeros.  Only the thread and its handlers use it, and a race costs a read or two. */
struct clock_reads {
	uint32_t since_tick;
	bool read_cpu_clock; /* since the last tick */

	/* The last read of a wall clock, and how many came from its site with no pause. */
	clockid_t clock;
	uint32_t in_a_row;
	uintptr_t site;
	int64_t time_ns, gap_ns;

	/* A busy wait is many reads in a row.  This is when the last two ended. */
	int64_t wait_end_ns, earlier_wait_end_ns;
};

/* The calling thread's.  It is not in the thread's record, so that a read follows no pointer. */
extern THREAD_LOCAL struct clock_reads clock_reads_own;

/* What ticks have made of them.  Starts as zeros. */
struct clock_watching {
	int64_t sleeps, preemptions, wait_end_ns; /* at the last tick */
	int32_t suspicion;

	/* A point of the tick at which a wait has ended, and whether others keep ending there. */
	int64_t point_ns;
	int32_t ticks_in_window, point_score;
	bool was_point_met;

	_Atomic enum repetition verdict; /* only rises; other threads read this */
};

enum { READS_IN_BUSY_WAIT = 8 };

static inline void clock_reads_note_cpu_clock(struct clock_reads *reads)
{
	reads->since_tick++;
	reads->read_cpu_clock = true;
}

/* The code at SITE has got TIME_NS, which is not negative, from a wall clock. */
static inline void clock_reads_note(struct clock_reads *reads, uintptr_t site, clockid_t clock,
				    int64_t time_ns)
{
	/* Longer than most interrupts. */
	const int64_t shortest_pause_ns = 50 * NS_PER_US;
	int64_t gap = time_ns - reads->time_ns;

	if (site != reads->site || gap / 4 > reads->gap_ns + shortest_pause_ns / 4) {
		if (reads->in_a_row >= READS_IN_BUSY_WAIT) {
			reads->earlier_wait_end_ns = reads->wait_end_ns;
			reads->wait_end_ns = reads->time_ns;
		}
		reads->in_a_row = 0;
		reads->site = site;
	}
	reads->since_tick++;
	reads->in_a_row++;
	reads->clock = clock;
	reads->time_ns = time_ns;
	reads->gap_ns = gap;
}

/*
 * Call at each tick that hits the thread, with its counts of context switches.  NOW_NS is by the
 * clock of the last read, and is needed only if that was part of a busy wait.
 */
void clock_reads_note_tick(struct clock_reads *reads, struct clock_watching *watching,
			   int64_t sleeps, int64_t preemptions, int64_t now_ns);

#endif
