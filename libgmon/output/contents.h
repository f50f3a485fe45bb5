/* Turning the totals into each file's records.  Needs the lock. */
#ifndef LIBGMON_OUTPUT_CONTENTS_H
#define LIBGMON_OUTPUT_CONTENTS_H

#include "format/detail.h"

void contents_of_gmon_out(struct sink *sink);
void contents_of_detail(struct sink *sink, enum detail_ending ending, int signal);

#endif
