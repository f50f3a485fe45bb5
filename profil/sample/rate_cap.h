/*
 * Keeping the handler's share of a thread's CPU time under GMON_MAX_OVERHEAD.  A deep stack can
 * take longer to walk than a period lasts.  The thread then takes one sample in every few, which
 * counts for all of them.  Arithmetic only.
 */
#ifndef PROFIL_SAMPLE_RATE_CAP_H
#define PROFIL_SAMPLE_RATE_CAP_H

#include <stdbool.h>
#include <stdint.h>

struct rate_cap {
	uint32_t stride; /* one sample is taken in this many */
	bool was_cut;
	int64_t window_start_ns, handler_ns, slowest_ns; /* on the thread's CPU clock */
};

void rate_cap_start(struct rate_cap *cap, int64_t cpu_ns);

/* Note a handler that ran from ENTERED_NS to LEFT_NS.  Returns true at the first cut. */
bool rate_cap_note_handler(struct rate_cap *cap, int64_t entered_ns, int64_t left_ns);

#endif
