/* Comparing the calls that patched code made into libraries; see tool/model/imports.h. */
#ifndef TOOL_DIFF_IMPORTS_H
#define TOOL_DIFF_IMPORTS_H

#include "tool/diff/diff.h"

/* Once the runs are loaded, drop those calls from all of them unless each has counted them. */
void diff_level_imports(struct comparison *comparison);

/* Once they are summed, say which changes have such counts that can be compared. */
void diff_mark_imports(struct comparison *comparison);

/* Note the imports whose counts say little, because the stacks of RUN show other calls of them. */
void diff_find_uncounted_callers(struct comparison *comparison, const struct compared_run *run,
				 const struct summary *summary);

#endif
