/*
 * Where the scheduler log waits for the detail file.  It is in up to three parts: what the last
 * detail file holds, then a hidden spool file beside it, then a buffer.  So memory is bounded, and
 * no spool is left after a write.  Signal-safe; needs the lock.
 */
#ifndef LIBGMON_LOG_H
#define LIBGMON_LOG_H

#include "libgmon/file.h"
#include "profil/events.h"

void log_add(const struct event *event);

/* Put all of its records into SINK, which is filling a detail file. */
void log_copy_into(struct sink *sink);

/* Say that the last copy is now safe in FILE. */
void log_note_written(const struct file *file);

void log_clear(void);
void log_start_in_child(void);

#endif
