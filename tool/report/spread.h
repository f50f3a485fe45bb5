/* How each function's figures are spread over ranks, threads or processes. */
#ifndef TOOL_REPORT_SPREAD_H
#define TOOL_REPORT_SPREAD_H

#include "tool/figures/summary.h"
#include "tool/report/groups.h"

enum measure { MEASURE_SELF, MEASURE_TOTAL, MEASURE_CALLS, MEASURES };

/* Calls are held as a time with no variance. */
struct range {
	struct time least, most, sum;
	uint32_t group_with_most;
	uint32_t groups_with_any;
};

struct spread {
	struct range of[MEASURES];
};

/* One for each function, allocated.  A group that never ran a function has 0 for it. */
struct spread *spread_measure(const struct profile *profile, const struct summary *summary,
			      const struct groups *groups);

/* Whether the most is further above the mean than the largest of COUNT would be by chance. */
bool spread_is_uneven(const struct range *range, size_t count);

#endif
