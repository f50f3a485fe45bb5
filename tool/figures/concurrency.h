/*
 * How many threads had work at each moment of a run, and so how much of it was serial.  A thread
 * has work while it runs or waits for a CPU, unless it is spinning.  doc/design/figures.md has the
 * method.
 */
#ifndef TOOL_FIGURES_CONCURRENCY_H
#define TOOL_FIGURES_CONCURRENCY_H

#include "tool/figures/bins.h"
#include "tool/figures/spinning.h"

/* Whether PROFILE has all its slices. */
bool concurrency_is_known(const struct profile *profile);

/* Of PROFILE's selected threads, as if there were no others. */
struct concurrency concurrency_measure(struct profile *profile, const struct summary *summary,
				       const struct spinning *spinning);

/* How many times as fast the run would be on CORES, which may be INFINITY, by Amdahl's law. */
double concurrency_speedup(const struct concurrency *concurrency, double cores);

void concurrency_free(struct concurrency *concurrency);

#endif
