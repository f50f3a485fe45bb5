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

/* How long the run would take on so many free CORES, which may be INFINITY, by Amdahl's law. */
double concurrency_seconds_on(const struct concurrency *concurrency, double cores);

/* How long it would have taken if each of its threads had had a free core. */
double concurrency_seconds_uncrowded(const struct concurrency *concurrency);

void concurrency_free(struct concurrency *concurrency);

#endif
