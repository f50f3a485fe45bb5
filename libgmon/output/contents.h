/* Turning the totals into each file's records.  Needs the lock. */
#ifndef LIBGMON_OUTPUT_CONTENTS_H
#define LIBGMON_OUTPUT_CONTENTS_H

#include "format/detail.h"
#include "libgmon/output/cpu_accounting.h"

void contents_of_gmon_out(struct sink *sink);

/* A detail file is its head, the full segments of the scheduler log, and its tail. */
void contents_of_detail_head(struct sink *sink, enum detail_ending ending, int signal,
			     const struct cpu_account *account);
void contents_of_detail_tail(struct sink *sink);

/* A whole detail file, with no log and only the slices since the last one of these. */
void contents_of_view(struct sink *sink, const struct cpu_account *account);

/* Call once, before the rest.  Returns false if memory ran out. */
bool contents_start_detail(void);

#endif
