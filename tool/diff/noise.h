/*
 * Telling a change from noise.  A time has two kinds: that of sampling, which is known, and that
 * from run to run, which is measured if a side has several runs.  Few runs can agree by luck, so
 * some run-to-run noise is assumed too, and less of it the more runs there are.
 */
#ifndef TOOL_DIFF_NOISE_H
#define TOOL_DIFF_NOISE_H

#include <stdbool.h>
#include <stddef.h>

/* The standard deviation that is assumed of a time, as a share of it, with one run a side. */
#define ASSUMED_NOISE 0.05

/* One figure in the runs of one side. */
struct series {
	size_t runs;
	double mean;
	double sample;	  /* the seconds that one sample stands for; 0 for an exact count */
	double squares;	  /* the sum of the squared deviations of twice the values' roots */
	double suspected; /* what MEAN may lack, behind tail calls */
};

struct series noise_series(const double *values, size_t runs, double sample);

/* Whether HIGH is over FACTOR times LOW, by so much that noise has at most CHANCE to do that. */
bool noise_exceeds(struct series high, struct series low, double factor, double chance);

/* The same if the noise is as it seems.  Few runs cannot prove that, so this only suggests. */
bool noise_seems_to_exceed(struct series high, struct series low, double factor, double chance);

enum { MOST_FORECAST_RUNS = 1000 };

/* With how many runs a side that would probably be so, if these are typical; 0 if too many. */
size_t noise_runs_needed(struct series high, struct series low, double factor, double chance);

/* Half the 95% interval of the mean of SERIES, whose noise is measured together with OTHER's. */
double noise_half_width(struct series series, struct series other);

/* The standard deviation between runs, as a share of the mean; 0 with one run a side. */
double noise_between_runs(struct series one, struct series other);

#endif
