/* The CPU time of a run that is in none of its profiles, and whose it was. */
#ifndef TOOL_FIGURES_UNPROFILED_H
#define TOOL_FIGURES_UNPROFILED_H

#include "tool/model/profile.h"
#include "tool/util/warnings.h"

/*
 * The kernel's total for the whole tree of processes, less the CPU time that PROFILE's processes
 * recorded.  Never negative.  It is 0 for a gmon.out, and if only some processes are selected.
 */
double unprofiled_seconds(const struct profile *profile);

/* If that is enough to matter, say how much it is, and which programs used it. */
void unprofiled_add_warnings(warning_list *warnings, const struct profile *profile);

#endif
