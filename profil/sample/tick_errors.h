/*
 * Whether ticks keep misjudging a thread's time in one direction.  By chance their errors would
 * cancel, and the sum would stay within a few standard deviations.  Arithmetic only.
 */
#ifndef PROFIL_SAMPLE_TICK_ERRORS_H
#define PROFIL_SAMPLE_TICK_ERRORS_H

#include <stdbool.h>
#include <stdint.h>

/* Of the last ticks.  Starts as zeros. */
struct tick_errors {
	int64_t switches_before;
	int64_t ticks, sum_us, squares;
};

/*
 * Note that a tick saw ERROR_NS too little of a thread that has made that many SWITCHES in all.
 * Returns whether the sum is beyond both chance and that PERCENT of the ticks' time.
 */
bool tick_errors_add_up(struct tick_errors *errors, int64_t switches, int64_t error_ns,
			int percent);

#endif
