/* What the kernel has counted for the calling thread, and what two readings say of a call. */
#ifndef FEATURES_LATENCY_READINGS_H
#define FEATURES_LATENCY_READINGS_H

#include <stdint.h>

#include "format/detail.h"

struct reading {
	int64_t at; /* on the fast clock; 0 before the first */
	int64_t cpu_ns, runqueue_ns;
	uint32_t faults, major_faults, sleeps, preemptions;
};

/* Bring READING up to date.  Signal-safe; touches neither errno nor the vector registers. */
void readings_take(struct reading *reading);

/*
 * Fill in the parts of the slow call in NUMBERS, which began at START on the fast clock and has its
 * length there.  BEFORE was taken some time before it, and AFTER just after it.
 */
void readings_split(uint64_t numbers[SLOW_NUMBERS], int64_t start, const struct reading *before,
		    const struct reading *after);

#endif
