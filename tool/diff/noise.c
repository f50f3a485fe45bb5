/*
 * All of this works on twice the root of a figure.  For a count of samples, the variance of that is
 * one sample whatever the count, and it is near to normal even when the count is small.
 */
#include "tool/diff/noise.h"

#include <math.h>

#include "tool/figures/interval.h"

/* The assumed variance is halved by this many degrees of freedom of measured variance. */
#define ASSUMED_DEGREES 4.0

/* Runs that agree by luck are taken to hide no more than this standard deviation. */
#define MOST_HIDDEN_NOISE 0.2

/* A forecast of runs allows for the change being only this share of what it seems. */
#define FORECAST_SHARE 0.8

struct series noise_series(const double *values, size_t runs, double sample)
{
	struct series series = { .runs = runs, .sample = sample };
	double mean_root = 0, sum = 0;

	/* Welford's method, which gives exactly 0 for equal values. */
	for (size_t i = 0; i < runs; i++) {
		double root = 2 * sqrt(values[i]), step = root - mean_root;

		mean_root += step / (double)(i + 1);
		series.squares += step * (root - mean_root);
		sum += values[i];
	}
	series.mean = sum / (double)runs;
	return series;
}

static double degrees_of(struct series series)
{
	return series.mean > 0 ? (double)series.runs - 1 : 0;
}

/* Variances from run to run, as shares of the square of the mean, which both sides have alike. */
struct scatter {
	double assumed;
	double measured; /* beyond sampling; by luck it may be negative */
	double degrees;
};

static double relative_squares(struct series series, double sample)
{
	return series.mean > 0 ? (series.squares - degrees_of(series) * sample) / series.mean : 0;
}

static struct scatter scatter_of(struct series one, struct series other)
{
	struct scatter scatter = { .degrees = degrees_of(one) + degrees_of(other) };
	double squares = relative_squares(one, one.sample) + relative_squares(other, other.sample);

	if (one.sample > 0 || other.sample > 0)
		scatter.assumed = ASSUMED_NOISE * ASSUMED_NOISE * ASSUMED_DEGREES /
				  (ASSUMED_DEGREES + scatter.degrees);
	if (scatter.degrees > 0)
		scatter.measured = squares / scatter.degrees;
	return scatter;
}

/* The variance of a mean of roots is SAMPLING, plus SCALE times a variance from run to run. */
struct variance {
	double sampling, scale;
};

static double deviation(struct variance variance, double run_to_run)
{
	return sqrt(fmax(0, variance.sampling + variance.scale * run_to_run));
}

/* What a normal variable exceeds with CHANCE, up to a half (Abramowitz and Stegun, 26.2.23). */
static double normal_deviate(double chance)
{
	double t = sqrt(-2 * log(fmax(chance, 1e-300)));

	return t - (2.515517 + t * (0.802853 + t * 0.010328)) /
			   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
}

/* Student's t that is as rare as the normal DEVIATE, by Wallace's approximation. */
static double student_deviate(double deviate, double degrees)
{
	double scaled = deviate * (8 * degrees + 3) / (8 * degrees + 1);

	return sqrt(degrees * expm1(fmin(scaled * scaled / degrees, 500)));
}

/*
 * What noise exceeds as rarely as the normal DEVIATE.  Student's t holds for any noise, but with
 * few runs or samples it allows for far more than programs have, so the most that may hide bounds
 * it.
 */
static double margin(struct variance variance, struct scatter scatter, double deviate)
{
	double least = deviate * deviation(variance, scatter.assumed);

	if (scatter.degrees == 0)
		return least;

	double student =
		student_deviate(deviate, scatter.degrees) * deviation(variance, scatter.measured);
	double most = deviate * deviation(variance, MOST_HIDDEN_NOISE * MOST_HIDDEN_NOISE +
							    fmax(0, scatter.measured));

	return fmax(least, fmin(student, most));
}

/* One more sample on the low side keeps a handful against none from passing for a change. */
static double gap_between(struct series high, struct series low, double factor)
{
	return 2 * (sqrt(high.mean) -
		    sqrt(factor * (low.mean + low.suspected + low.sample / (double)low.runs)));
}

/* If there is no change, both sides vary as their common mean does. */
static struct variance variance_between(struct series high, struct series low, double factor)
{
	double highs = (double)high.runs, lows = (double)low.runs;
	double common = (highs * high.mean + lows * factor * low.mean) / (highs + lows);

	return (struct variance){ high.sample / highs + factor * low.sample / lows,
				  common / highs + common / lows };
}

static double margin_between(struct series high, struct series low, double factor, double chance)
{
	return margin(variance_between(high, low, factor), scatter_of(high, low),
		      normal_deviate(chance));
}

bool noise_exceeds(struct series high, struct series low, double factor, double chance)
{
	if (high.mean <= factor * low.mean * (1 + 1e-15))
		return false;

	double needed = margin_between(high, low, factor, chance);

	return needed == 0 || gap_between(high, low, factor) > needed;
}

bool noise_seems_to_exceed(struct series high, struct series low, double factor, double chance)
{
	struct scatter scatter = scatter_of(high, low);

	return noise_exceeds(high, low, factor, chance) ||
	       gap_between(high, low, factor) >
		       normal_deviate(chance) * deviation(variance_between(high, low, factor),
							  fmax(scatter.assumed, scatter.measured));
}

static struct series with_runs(struct series series, size_t runs, double run_to_run)
{
	series.runs = runs;
	series.squares = degrees_of(series) * (series.sample + run_to_run * series.mean);
	return series;
}

size_t noise_runs_needed(struct series high, struct series low, double factor, double chance)
{
	struct scatter scatter = scatter_of(high, low);
	double run_to_run = fmax(scatter.assumed, scatter.measured);
	size_t too_few = high.runs < low.runs ? high.runs : low.runs;
	size_t enough = MOST_FORECAST_RUNS + 1;

	while (too_few + 1 < enough) {
		size_t runs = (too_few + enough) / 2;
		struct series one = with_runs(high, runs, run_to_run);
		struct series other = with_runs(low, runs, run_to_run);

		if (FORECAST_SHARE * gap_between(one, other, factor) >
		    margin_between(one, other, factor, chance))
			enough = runs;
		else
			too_few = runs;
	}
	return enough > MOST_FORECAST_RUNS ? 0 : enough;
}

double noise_half_width(struct series series, struct series other)
{
	struct variance variance = { series.sample / (double)series.runs,
				     series.mean / (double)series.runs };
	double arm = margin(variance, scatter_of(series, other), DEVIATIONS_95) / 2;

	/* The upper end, which is the further one, back in seconds. */
	return series.suspected + fmax(arm * (2 * sqrt(series.mean) + arm), 4 * arm * arm);
}

double noise_between_runs(struct series one, struct series other)
{
	double degrees = degrees_of(one) + degrees_of(other);

	return degrees > 0 ? sqrt((relative_squares(one, 0) + relative_squares(other, 0)) / degrees)
			   : 0;
}
