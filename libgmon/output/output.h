/*
 * The one writer, behind every ending and snapshot.  It copies the totals under the lock, and
 * writes the copy without it.  Signal-safe; needs the writer's lock (see session.c), and not the
 * lock.
 */
#ifndef LIBGMON_OUTPUT_OUTPUT_H
#define LIBGMON_OUTPUT_OUTPUT_H

#include "format/detail.h"
#include "libgmon/output/cpu_accounting.h"
#include "libgmon/output/delivery.h"

struct occasion {
	enum detail_ending ending;
	int signal, exit_status;
	bool is_periodic;
	bool was_asked_for; /* periodic in all else, but never put off */
	bool ends_session;  /* so nothing more is recorded */
	bool is_view;	    /* to PATH goes not a gmon.out, but the slices since the last view */
	bool may_be_last;   /* a snapshot, after which no write may be possible */
	bool detail_only;
	const char *path; /* if not NULL, write only a gmon.out, only there, and say nothing */
};

/* The write that is under way. */
extern struct write {
	const struct occasion *occasion;
	struct cpu_account account;
	int result;
} current_write;

void output_start(void);

/* Whether the caller's seccomp filters let it write a file.  Needs no lock. */
bool output_is_allowed(void);

/* Returns 0, or the -errno of a file that could be written nowhere. */
int output_write(const struct occasion *occasion);

/* Write one of its files: to the occasion's path, or else where wanted.  These set its result. */
void output_to_path(void (*fill)(struct sink *sink));
void output_deliver(struct delivery *delivery, const struct destination *wanted,
		    const struct destination *last_resort);

/* Run FUNCTION(NULL) on the writer's own stack. */
void output_call_on_stack(void (*function)(void *));

/* Remove the files of the last write, unless it was final. */
void output_retract_snapshots(void *unused);

void output_start_in_child(void);

#endif
