/* What gmon.out is to be called.  Worked out at each write, as glibc does.  Needs the writer's
 * lock. */
#ifndef LIBGMON_OUTPUT_DESTINATION_H
#define LIBGMON_OUTPUT_DESTINATION_H

#include "libgmon/output/file.h"

struct destination {
	char name[PATH_MAX];
	enum if_taken if_taken;
	const char *setting; /* the one that gave the name, or NULL */
};

void destination_choose(struct destination *destination);

/* gmon.out.<pid>, which takes no other process's place. */
void destination_by_pid(struct destination *destination);

#endif
