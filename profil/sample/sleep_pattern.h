/*
 * Whether a thread's sleeps repeat after a whole number of ticks.  Ticks then find it in the same
 * few places, even if they happen to add up to its CPU time.  Arithmetic only.
 */
#ifndef PROFIL_SAMPLE_SLEEP_PATTERN_H
#define PROFIL_SAMPLE_SLEEP_PATTERN_H

#include <stdatomic.h>
#include <stdint.h>

/* A loop that takes more steps to repeat is seen in enough places. */
enum { LONGEST_SLEEP_PATTERN = 8 };

enum repetition { REPEATS_NOT, REPEATS_PERHAPS, REPEATS_SURELY };

/* Starts as zeros. */
struct sleep_pattern {
	int64_t sleeps, cpu_ns, wall_ns; /* at the last note */
	/* From one note to the next, the latest first. */
	struct sleep_step {
		int32_t sleeps, ticks;
	} steps[LONGEST_SLEEP_PATTERN];
	/* For each distance between steps, how long they have been alike. */
	uint8_t scores[LONGEST_SLEEP_PATTERN];
	_Atomic enum repetition verdict; /* only rises; other threads read this */
};

/* Note the thread's count of sleeps and its clocks, at the first tick that hits it after a sleep.
 */
void sleep_pattern_note(struct sleep_pattern *pattern, int64_t sleeps, int64_t cpu_ns,
			int64_t wall_ns);

#endif
