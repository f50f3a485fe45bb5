/*
 * OpenMP and MPI runtimes wait for other threads and ranks in loops that use CPU time, which looks
 * like work.  Most of those loops have no name in a stripped library.
 */
#ifndef TOOL_MODEL_SPINNING_H
#define TOOL_MODEL_SPINNING_H

#include "tool/model/summary.h"

/* Fill in the spinning time of SUMMARY and its functions, from its call tree. */
void spinning_measure(struct summary *summary, const struct profile *profile);

#endif
