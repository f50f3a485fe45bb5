/* The chain of calls that has the most time, through the program's own functions. */
#ifndef TOOL_REPORT_HOT_PATH_H
#define TOOL_REPORT_HOT_PATH_H

#include "tool/report/report.h"

struct path_step {
	uint32_t function;
	struct time total; /* under the steps before it */
	bool follows_gap;
};

typedef LIST(struct path_step) hot_path;

/*
 * Outermost first, and as far as the samples support it.  It may end with a call into libc or the
 * like.  A recursive function is on it once.
 */
hot_path hot_path_find(struct report *report);

/* Leave at most MOST steps, which is 2 or more: both ends, and those where most time turns off. */
void hot_path_shorten(hot_path *path, size_t most);

#endif
