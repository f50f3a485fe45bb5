/*
 * Where the scheduler log waits for the detail file.
 *
 * Events fill a segment in memory.  A full one moves to a file beside the detail file, which is
 * deleted at once and kept by a mapping.  So memory is bounded, and the disk is given back however
 * the process ends.  The log stops at 1 GiB, or at a quarter of the room left on that disk.
 *
 * Signal-safe.  "The writer's lock" is the one in session.c.
 */
#ifndef LIBGMON_OUTPUT_SCHED_SPOOL_H
#define LIBGMON_OUTPUT_SCHED_SPOOL_H

#include "format/sink.h"
#include "profil/sched/events.h"

/* Times in the file count from MOMENT, on the monotonic clock.  Needs the lock. */
void sched_spool_set_origin(int64_t moment);

/* Needs the lock. */
void sched_spool_add(const struct event *event);

/* Whether sched_spool_move_to_disk() has work.  Needs no lock. */
bool sched_spool_has_full_segments(void);

/* Needs the writer's lock alone. */
void sched_spool_move_to_disk(void);

/* How many segments are full, and the size of the whole log.  Need the lock. */
size_t sched_spool_full_segments(void);
uint64_t sched_spool_size(void);

/* Put the records of the first COUNT full segments into SINK.  Needs the writer's lock alone. */
void sched_spool_put_full(struct sink *sink, size_t count);

/* The same for the records after them.  Needs the lock. */
void sched_spool_put_rest(struct sink *sink);

/* Needs both locks. */
void sched_spool_clear(void);

void sched_spool_start_in_child(void);

#endif
