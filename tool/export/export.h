/* The formats of gmon export, each in a file of its own. */
#ifndef TOOL_EXPORT_EXPORT_H
#define TOOL_EXPORT_EXPORT_H

#include <stdio.h>

#include "tool/figures/kernel_time.h"
#include "tool/figures/summary.h"

typedef void exporter(FILE *out, struct profile *profile, const struct summary *summary);

exporter export_folded, export_pprof, export_callgrind, export_trace, export_firefox;

/* SECONDS in units of which PER_SECOND make one. */
static inline uint64_t export_units(double seconds, double per_second)
{
	double units = seconds * per_second + 0.5;

	return units < 9e18 ? (uint64_t)units : INT64_MAX;
}

#endif
