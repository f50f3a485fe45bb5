/* Reading the amounts in a detail file's slices, with what each is an amount of. */
#ifndef TOOL_LOAD_COUNTERS_H
#define TOOL_LOAD_COUNTERS_H

#include "format/detail_read.h"
#include "tool/util/list.h"

struct counter {
	uint64_t numbers[COUNTER_NUMBERS];
};

/* All zeros is an empty one. */
struct counters {
	LIST(struct counter) known;

	/* The slice that is being read. */
	const uint8_t *next, *end;
	const char *error; /* why reading it stopped early, or NULL */
};

/* One amount of a slice. */
struct counted {
	uint64_t id, kind;	/* the counter's */
	const uint64_t *values; /* a frame and a mode, or an arc's two ends */
	uint64_t count, variance;
};

void counters_add(struct counters *counters, const struct detail_item *counter);

void counters_open_slice(struct counters *counters, const struct detail_item *slice);

/* Returns false at the end of the slice, or with the error set. */
bool counters_next(struct counters *counters, struct counted *counted);

#endif
