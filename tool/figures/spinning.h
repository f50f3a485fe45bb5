/*
 * OpenMP and MPI runtimes wait for other threads and ranks in loops that use CPU time, which looks
 * like work.  Most of those loops have no name in a stripped library.
 */
#ifndef TOOL_FIGURES_SPINNING_H
#define TOOL_FIGURES_SPINNING_H

#include "tool/figures/summary.h"

struct spinning {
	struct time time;
	double *of_function; /* the seconds of each one's self time; allocated */
	bool *is_in_node;    /* by node of the summary; allocated */
	bool may_yield;	     /* LLVM's OpenMP ran, whose loops give up a core that others want */
};

struct spinning spinning_measure(const struct profile *profile, const struct summary *summary);

#endif
