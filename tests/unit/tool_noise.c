/* What gmon-diff(1) and gmon-compare(1) promise of false alarms and intervals, by simulation. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "tool/diff/diff.h"

#define PROMISED_ALARMS 0.005
#define PROMISED_COVERAGE 0.95

/* Raise it for figures to quote. */
#ifndef SCALE
#define SCALE 1
#endif

enum { FUNCTIONS = 3, MOST_RUNS = 30 };

static const double noises[] = { 0.03, 0.05, 0.1, 0.2 };
static const size_t run_counts[] = { 2, 3, 5, 10 };

/* A program's functions, from one whose samples hardly matter to one that has only a few. */
static const double function_seconds[FUNCTIONS] = { 4, 0.4, 0.04 };

#define SAMPLE 0.004
#define CLOCK_GRAIN 0.0005

static double uniform(uint64_t *seed)
{
	return ((double)draw(seed, 1U << 30) + 0.5) / (1U << 30);
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));

	return radius * cos(2 * M_PI * uniform(seed));
}

/* A factor with a mean of 1.  Real times are skewed, so those are tried too. */
static double noisy(uint64_t *seed, double noise, bool is_skewed)
{
	return is_skewed ? exp(noise * normal(seed) - noise * noise / 2)
			 : fmax(0.01, 1 + noise * normal(seed));
}

static struct series series_with(uint64_t *seed, size_t runs, double mean, double noise,
				 bool is_skewed)
{
	double values[MOST_RUNS];

	for (size_t i = 0; i < runs; i++)
		values[i] = mean * noisy(seed, noise, is_skewed);
	return noise_series(values, runs, 1e-6);
}

/* Three standard deviations allow for the simulation's own luck. */
static void expect_at_most(int count, int trials, double chance)
{
	assert_in_range(count, 0, (int)(trials * chance + 3 * sqrt(trials * chance)));
}

static void check_one_figure(uint64_t *seed, double noise, size_t before, size_t after)
{
	enum { TRIALS = 6000 };
	int alarms = 0, misses = 0, change_misses = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct series one = series_with(seed, before, 1, noise, i % 2);
		struct series other = series_with(seed, after, 1, noise, i % 2);
		double width = noise_half_width(one, other);

		alarms += noise_exceeds(one, other, 1, PROMISED_ALARMS / 2) ||
			  noise_exceeds(other, one, 1, PROMISED_ALARMS / 2);
		misses += fabs(one.mean - 1) > width;
		change_misses +=
			fabs(one.mean - other.mean) > hypot(width, noise_half_width(other, one));
	}
	print_message(
		"%2.0f%% noise, %2zu and %2zu runs: %.2f%% alarms, %.1f%% and %.1f%% covered\n",
		100 * noise, before, after, 100.0 * alarms / TRIALS, 100 - 100.0 * misses / TRIALS,
		100 - 100.0 * change_misses / TRIALS);
	expect_at_most(alarms, TRIALS, PROMISED_ALARMS);
	expect_at_most(misses, TRIALS, 1 - PROMISED_COVERAGE);
	expect_at_most(change_misses, TRIALS, 1 - PROMISED_COVERAGE);
}

TEST(one_figure_has_its_chance_and_its_coverage)
{
	uint64_t seed = 1;

	for (size_t i = 0; i < COUNT_OF(noises); i++) {
		for (size_t j = 0; j < COUNT_OF(run_counts); j++)
			check_one_figure(&seed, noises[i], run_counts[j], run_counts[j]);
		check_one_figure(&seed, noises[i], 5, 1);
	}
}

/* By side and run; the last is the whole.  Each function varies on its own, which is the worst. */
struct experiment {
	struct figures figures[SIDES][MOST_RUNS][FUNCTIONS + 1];
};

static void record_pair(struct experiment *experiment, size_t run, uint64_t *seed, double noise,
			double factor)
{
	for (enum side side = BEFORE; side < SIDES; side++) {
		struct figures *figures = experiment->figures[side][run];
		double whole = 0;

		for (size_t i = 0; i < FUNCTIONS; i++) {
			double seconds = function_seconds[i] * (side == AFTER ? factor : 1) *
					 noisy(seed, noise, false);
			double samples = fmax(
				0, round(seconds / SAMPLE + sqrt(seconds / SAMPLE) * normal(seed)));
			struct time time = { samples * SAMPLE,
					     .variance = samples * SAMPLE * SAMPLE };

			figures[i] = (struct figures){ .self = time, .total = time };
			whole += seconds;
		}
		figures[FUNCTIONS].self = figures[FUNCTIONS].total =
			(struct time){ whole, .variance = whole * CLOCK_GRAIN };
	}
}

struct result {
	bool has_change, is_slower, is_settled;
	enum gate_outcome outcome;
	size_t runs;
};

static struct result judge(const struct experiment *experiment, size_t runs, double limit,
			   double chance_share)
{
	static struct compared_run all_runs[SIDES * MOST_RUNS];
	static struct figures by_run[FUNCTIONS + 1][SIDES * MOST_RUNS];
	struct change changes[FUNCTIONS];
	struct comparison comparison = { .runs = { all_runs, SIDES * runs, 0 },
					 .run_counts = { runs, runs },
					 .changes = { changes, FUNCTIONS, 0 },
					 .whole.by_run = by_run[FUNCTIONS],
					 .limits = { .calls = -1, .time = limit, .p99 = -1 },
					 .chance_share = chance_share,
					 .has_totals = true };

	for (size_t run = 0; run < SIDES * runs; run++) {
		for (size_t i = 0; i <= FUNCTIONS; i++)
			by_run[i][run] = experiment->figures[run / runs][run % runs][i];
		all_runs[run].side = run / runs;
		all_runs[run].time = by_run[0][run].total;
	}
	for (uint32_t i = 0; i < FUNCTIONS; i++)
		changes[i] = (struct change){ .by_run = by_run[i], .number = i, .is_chosen = true };
	diff_judge(&comparison);

	struct result result = { comparison.whole.verdict != SAME,
				 comparison.whole.verdict == SLOWER, diff_is_settled(&comparison),
				 comparison.gate.outcome, runs };

	EACH(change, comparison.changes)
		result.has_change |= change->verdict != SAME || change->has_self_changed;
	return result;
}

static struct result diff(uint64_t *seed, double noise, size_t runs, double factor, double limit)
{
	static struct experiment experiment;

	for (size_t run = 0; run < runs; run++)
		record_pair(&experiment, run, seed, noise, factor);
	return judge(&experiment, runs, limit, 1);
}

static struct result compare(uint64_t *seed, double noise, double factor, double limit)
{
	static struct experiment experiment;
	struct result result = { 0 };

	for (size_t runs = 1; runs <= MOST_RUNS && !result.is_settled; runs++) {
		record_pair(&experiment, runs - 1, seed, noise, factor);
		if (runs >= DIFF_FIRST_LOOK)
			result = judge(&experiment, runs, limit, diff_chance_share(runs));
	}
	return result;
}

TEST(a_whole_comparison_keeps_its_promise)
{
	enum { TRIALS = 1000 * SCALE };
	uint64_t seed = 2;

	for (size_t i = 0; i < COUNT_OF(noises); i++) {
		int all = 0;

		for (size_t j = 0; j < COUNT_OF(run_counts); j++) {
			int alarms = 0;

			for (int trial = 0; trial < TRIALS; trial++)
				alarms += diff(&seed, noises[i], run_counts[j], 1, -1).has_change;
			print_message("%2.0f%% noise, %2zu runs: %.2f%% alarms\n", 100 * noises[i],
				      run_counts[j], 100.0 * alarms / TRIALS);
			expect_at_most(alarms, TRIALS, PROMISED_ALARMS);
			all += alarms;
		}
		expect_at_most(all, TRIALS * (int)COUNT_OF(run_counts), PROMISED_ALARMS);
	}
}

/* The table in gmon-diff(1): each of these rises is found 4 times in 5. */
TEST(real_changes_are_found)
{
	enum { TRIALS = 100 * SCALE };
	static const double rises[COUNT_OF(noises)][COUNT_OF(run_counts)] = {
		{ 1, 0.25, 0.12, 0.06 },
		{ 1.1, 0.45, 0.2, 0.11 },
		{ 1.3, 0.9, 0.4, 0.22 },
		{ 2.1, 1.5, 1, 0.5 }
	};
	uint64_t seed = 3;

	for (size_t i = 0; i < COUNT_OF(noises); i++) {
		for (size_t j = 0; j < COUNT_OF(run_counts); j++) {
			int found = 0;

			for (int trial = 0; trial < TRIALS; trial++)
				found += diff(&seed, noises[i], run_counts[j], 1 + rises[i][j], -1)
						 .is_slower;
			print_message("%2.0f%% noise, %2zu runs: +%.0f%% is found in %.0f%%\n",
				      100 * noises[i], run_counts[j], 100 * rises[i][j],
				      100.0 * found / TRIALS);
			expect_at_most(TRIALS - found, TRIALS, 0.2);
		}
	}
}

TEST(looking_after_each_pair_raises_no_more_alarms)
{
	enum { TRIALS = 300 * SCALE };
	uint64_t seed = 4;
	int all = 0;

	for (size_t i = 0; i < COUNT_OF(noises); i++) {
		int alarms = 0, failures = 0;

		for (int trial = 0; trial < TRIALS; trial++) {
			alarms += compare(&seed, noises[i], 1, -1).has_change;
			failures += compare(&seed, noises[i], 1.1, 0.1).outcome == GATE_FAILED;
		}
		print_message("%2.0f%% noise: %.2f%% alarms, and %.2f%% fail at the limit\n",
			      100 * noises[i], 100.0 * alarms / TRIALS, 100.0 * failures / TRIALS);
		expect_at_most(failures, TRIALS, PROMISED_ALARMS);
		all += alarms;
	}
	expect_at_most(all, TRIALS * (int)COUNT_OF(noises), PROMISED_ALARMS);
}

TEST(looking_after_each_pair_settles_the_gate)
{
	enum { TRIALS = 100 * SCALE };
	static const size_t most_mean_runs[COUNT_OF(noises)] = { 5, 7, 17, 28 };
	uint64_t seed = 5;

	for (size_t i = 0; i < COUNT_OF(noises); i++) {
		int passed = 0, failed = 0, missed = 0;
		size_t runs_same = 0, runs_worse = 0;

		for (int trial = 0; trial < TRIALS; trial++) {
			struct result same = compare(&seed, noises[i], 1, 0.1),
				      worse = compare(&seed, noises[i], 1.3, 0.1);

			passed += same.outcome == GATE_PASSED;
			failed += worse.outcome == GATE_FAILED;
			missed += worse.outcome == GATE_PASSED;
			runs_same += same.runs;
			runs_worse += worse.runs;
		}
		print_message("%2.0f%% noise: no change passes in %.1f%% after %.1f runs; +30%% "
			      "fails in %.1f%% after %.1f, and passes in %.1f%%\n",
			      100 * noises[i], 100.0 * passed / TRIALS, (double)runs_same / TRIALS,
			      100.0 * failed / TRIALS, (double)runs_worse / TRIALS,
			      100.0 * missed / TRIALS);
		expect_at_most(TRIALS - passed, TRIALS, 0.03);
		expect_at_most(missed, TRIALS, 0.005);
		if (noises[i] <= 0.1)
			expect_at_most(TRIALS - failed, TRIALS, 0.02);
		assert_in_range(runs_same, 0, most_mean_runs[i] * TRIALS);
		assert_in_range(runs_worse, 0, most_mean_runs[i] * TRIALS);
	}
}

TEST(the_forecast_of_runs_is_enough)
{
	enum { TRIALS = 200 };
	double before = 1, after = 1.3;
	size_t runs = noise_runs_needed(noise_series(&after, 1, 1e-6),
					noise_series(&before, 1, 1e-6), 1.1, 0.001);
	uint64_t seed = 6;
	int failed = 0;

	assert_in_range(runs, 3, 10);
	for (int trial = 0; trial < TRIALS; trial++)
		failed += diff(&seed, ASSUMED_NOISE, runs, after, 0.1).outcome == GATE_FAILED;
	assert_in_range(failed, TRIALS * 3 / 4, TRIALS);
}

RUN_TESTS(cmocka_unit_test(one_figure_has_its_chance_and_its_coverage),
	  cmocka_unit_test(a_whole_comparison_keeps_its_promise),
	  cmocka_unit_test(real_changes_are_found),
	  cmocka_unit_test(looking_after_each_pair_raises_no_more_alarms),
	  cmocka_unit_test(looking_after_each_pair_settles_the_gate),
	  cmocka_unit_test(the_forecast_of_runs_is_enough))
