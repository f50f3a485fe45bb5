/*
 * Where the scheduler log waits for the detail file.  It is in up to three parts: what the last
 * detail file holds, then a hidden spool file beside it, then a buffer.  So memory is bounded, and
 * no spool is left after a write.  Signal-safe; needs the lock.
 */
#ifndef LIBGMON_OUTPUT_SCHED_SPOOL_H
#define LIBGMON_OUTPUT_SCHED_SPOOL_H

#include "libgmon/output/file.h"
#include "profil/sched/events.h"

/* Times in the file count from MOMENT, on the monotonic clock. */
void sched_spool_set_origin(int64_t moment);

void sched_spool_add(const struct event *event);

/* Put all of its records into SINK, which is filling a detail file. */
void sched_spool_copy_into(struct sink *sink);

/* Say that the last copy is now safe in FILE. */
void sched_spool_note_written(const struct file *file);

void sched_spool_clear(void);
void sched_spool_start_in_child(void);

#endif
