/*
 * A thread's samples with their moments, so that a slow call can be given those that fell in it.
 * Older ones are thinned in proportion to their age, so a call of any length finds some hundreds.
 * Signal-safe; needs the lock.
 */
#ifndef FEATURES_LATENCY_RECENT_SAMPLES_H
#define FEATURES_LATENCY_RECENT_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_RECENT_SAMPLES = 1024 };

struct recent_sample {
	int64_t moment; /* on the monotonic clock */
	int64_t ns;	/* that it stands for */
	uint32_t frame;
	bool is_blocked;
	uint8_t mode; /* an enum cpu_mode */
};

/* All zeros is an empty one. */
struct recent_samples {
	size_t count;
	struct recent_sample items[MOST_RECENT_SAMPLES];
};

void recent_samples_add(struct recent_samples *recent, struct recent_sample sample);

/* Fill CHOSEN with up to ROOM that stand for one kind from START to END.  Returns how many. */
size_t recent_samples_choose(const struct recent_samples *recent, bool is_blocked, int64_t start,
			     int64_t end, struct recent_sample *chosen, size_t room);

#endif
