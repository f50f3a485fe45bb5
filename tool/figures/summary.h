/* Summing a profile by function. */
#ifndef TOOL_FIGURES_SUMMARY_H
#define TOOL_FIGURES_SUMMARY_H

#include "tool/figures/sums.h"

/* Name PROFILE's functions, and put back the callers that tail calls and inlining hid. */
void summary_resolve(struct profile *profile);

/* Sum a PROFILE that has been resolved. */
struct summary summary_sum(const struct profile *profile);

/* Both of those. */
struct summary summary_make(struct profile *profile);
void summary_free(struct summary *summary);

/* That of the calls along EDGE, which for an import can be exact though its total is not. */
enum exactness edge_exactness(const struct profile *profile, const struct edge *edge);

#endif
