/* Sharing a run's elapsed time among its samples.  doc/design/figures.md has the method. */
#ifndef TOOL_FIGURES_ELAPSED_H
#define TOOL_FIGURES_ELAPSED_H

#include "tool/figures/concurrency.h"
#include "tool/model/own_code.h"

/*
 * For each sample of CODE's profile, the elapsed seconds that one of its own stands for; allocated.
 * Time in which no thread had work goes to waiting samples, but for those that ARE_IDLE.
 */
double *elapsed_weigh(struct own_code *code, const struct summary *summary,
		      const struct spinning *spinning, const struct concurrency *concurrency,
		      const bool *are_idle);

#endif
