/* The one writer, behind every ending and snapshot.  Signal-safe; needs the lock. */
#ifndef LIBGMON_OUTPUT_OUTPUT_H
#define LIBGMON_OUTPUT_OUTPUT_H

#include "format/detail.h"

struct occasion {
	enum detail_ending ending;
	int signal;
	bool is_periodic;
	bool detail_only;
	const char *path; /* if not NULL, write only a gmon.out, only there, and say nothing */
};

/* Returns 0, or the -errno of a file that could be written nowhere. */
int output_write(const struct occasion *occasion);

/* Remove the files of the last write, if it was periodic. */
void output_retract_snapshots(void);

void output_start_in_child(void);

#endif
