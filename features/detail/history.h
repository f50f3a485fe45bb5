/*
 * What each thread did and when, on its way into slices.
 *
 * Samples know their moments, and are sliced by them.  Calls and CPU time do not, so they go into
 * other slices, each from one cut of the thread to the next.  A cut can be made to last: the
 * slices on its two sides then get different lanes, and are never merged.
 *
 * Signal-safe; needs the lock.
 */
#ifndef FEATURES_DETAIL_HISTORY_H
#define FEATURES_DETAIL_HISTORY_H

#include "base/process/threads.h"
#include "base/util/tally.h"
#include "format/amounts.h"
#include "profil/collect/samples.h"

enum { HISTORY_PENDING_AMOUNTS = 16 };

/* In the thread's record. */
struct history {
	struct usage at_cut;
	int64_t user_ns;	 /* in its slices so far */
	int64_t read_in_full_at; /* the cuts since have read only its CPU clock */
	uint32_t lasting_cuts;
	uint32_t group; /* the id that its slices go by, or 0 for its own */
	bool has_slices;

	/* Samples that are in no slice yet. */
	int64_t pending_from, pending_until;
	size_t pending_count;
	struct amount pending[HISTORY_PENDING_AMOUNTS];
};

void history_start(void);
struct history *history_in(const struct thread *thread);

/* What amounts are of, by kind and then a frame and mode, or two places.  Ids count from 1. */
extern struct tally history_counters;

/* SAMPLES have their frame by now, if they need one.  A failure is counted. */
void history_add_samples(const struct samples *samples, uint64_t extra_variance);

/* Calls of the thread that is about to be cut.  A failure is counted. */
void history_add_calls(uint64_t caller, uint64_t callee, uint64_t count);

/* Amounts for a slice that holds only waits, and then that slice.  A failure is counted. */
void history_add_waits(enum counter_kind kind, uint32_t blame, uint64_t count);
void history_close_waits(const struct thread *thread, int64_t start, int64_t end);

/* Close THREAD's slices at NOW.  Its CPU clock reads CPU_NS, or 0 if it is gone. */
void history_cut(const struct thread *thread, int64_t cpu_ns, int64_t now);

/* If THREAD has not run since its last cut, move that to NOW and return true. */
bool history_skip_if_idle(const struct thread *thread, int64_t cpu_ns, int64_t now);

/* Make the last cut of THREAD last, or that of every thread if it is NULL. */
void history_make_cut_last(const struct thread *thread);

/* From now on, all of THREAD's slices go by the id GROUP.  Returns false if memory ran out. */
bool history_join_group(const struct thread *thread, uint32_t group);

/* Keep what comes after MOMENT apart from the rest, in place of the moment that it returns. */
int64_t history_keep_apart(int64_t moment);

void history_keep_to_budget(void);

/* Start from zero, and from each thread's latest usage. */
void history_clear(void);

/* WHOLE is as for vector_abandon(). */
void history_start_in_child(bool whole);

#endif
