/* Counting processes.  One that ran exec has a file for each of its programs, and counts once. */
#ifndef TOOL_MODEL_TALLY_H
#define TOOL_MODEL_TALLY_H

#include "format/detail.h"
#include "tool/util/index.h"

/* All zeros is an empty one.  A pid alone does not do, since hosts and containers repeat them. */
struct tally {
	struct index all, with_last_file; /* a run; a pid */
	size_t last_files;
};

/* NUMBERS are those of a file's process item. */
static inline void tally_add(struct tally *tally, const uint64_t *numbers)
{
	index_add(&tally->all, numbers[PROCESS_RUN], numbers[PROCESS_PID]);
	if (numbers[PROCESS_ENDING] != ENDING_EXEC) {
		index_add(&tally->with_last_file, numbers[PROCESS_RUN], numbers[PROCESS_PID]);
		tally->last_files++;
	}
}

/* Frees it. */
static inline size_t tally_end(struct tally *tally)
{
	const size_t count =
		tally->last_files + tally->all.keys.count - tally->with_last_file.keys.count;

	index_free(&tally->all);
	index_free(&tally->with_last_file);
	return count;
}

#endif
