/*
 * The time waited, by where it was waited and who is to blame, on its way into the detail file.
 * Signal-safe; needs the lock unless it says otherwise.
 */
#ifndef FEATURES_WAITS_TOTALS_H
#define FEATURES_WAITS_TOTALS_H

#include "base/process/modules.h"
#include "base/process/threads.h"
#include "format/detail.h"

/* As in the file: the ids of sites and frames, or 0. */
struct blame {
	uint32_t site, holder, holders_site, cause;
	bool has_timed_out;
};

enum { PENDING_BLAMES = 64 };

/* What a thread has that is in no slice yet.  All zeros is an empty one. */
struct pending_waits {
	int64_t from, until;
	size_t used;
	struct pending_wait {
		uint32_t blame, count;
		int64_t ns;
	} amounts[PENDING_BLAMES];
};

/* The id for a wait at STACK, or 0 if memory ran out.  It outlives a reset. */
uint32_t totals_site(enum wait_type kind, place variable, uint32_t stack, bool is_taken);

/* Two sites have used one object.  Either may be 0. */
void totals_link(uint32_t one, uint32_t other);

/* Add as much of the time from START to END as was being recorded, and COUNT waits. */
void totals_add(const struct thread *thread, struct pending_waits *pending, struct blame blame,
		int64_t start, int64_t end, uint32_t count);

void totals_flush(const struct thread *thread, struct pending_waits *pending);

/* Needs no lock. */
void totals_set_recording(bool is_on, int64_t now);

/* The last stretch of recording. */
void totals_last_recorded(int64_t *from, int64_t *until);

void totals_write(struct detail_writer *writer);

void totals_start_in_child(void);

#endif
