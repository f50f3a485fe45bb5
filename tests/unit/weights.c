/* Reading settings, and weighing signals against a simulated kernel. */
#include "unit.h"

#include "base/os/clock.h"
#include "base/process/settings.h"
#include "base/util/parse.h"
#include "profil/sample/rate_cap.h"
#include "profil/sample/sleep_pattern.h"
#include "profil/sample/thread_ages.h"
#include "profil/sample/weight.h"

#define TICK (4 * NS_PER_MS)

TEST(quantities_as_people_type_them)
{
	int64_t value = 0;

	assert_true(parse_duration(" .25 ", &value));
	assert_int_equal(value, 250 * NS_PER_MS);
	assert_true(parse_duration("\"1.5 MIN\"", &value));
	assert_int_equal(value, 90 * NS_PER_SECOND);
	assert_true(parse_rate("2.5kHz", &value));
	assert_int_equal(value, 2500);
	for (const char *const *bad = (const char *[]){ "", ".", "-1", "1,5", "1 2", "5x",
							"99999999999999999999", NULL };
	     *bad; bad++)
		assert_false(parse_duration(*bad, &value));
	assert_int_equal(value, 2500);
}

struct simulation {
	struct weight_state weights;
	struct reading clocks;
	int64_t samples;
};

static struct simulation begin(int64_t period)
{
	struct simulation thread = { .clocks = { .stride = 1, .age_factor = AGE_FACTOR_ONE } };

	settings.tick_ns = TICK;
	settings.period_ns = period;
	weight_start(&thread.weights, &thread.clocks, 12345);
	return thread;
}

/* The thread has run for CPU_NS and slept SLEEPS times when a signal tells of these ticks. */
static void signal_after(struct simulation *thread, int64_t cpu_ns, int64_t user_ticks,
			 int64_t kernel_ticks, int sleeps)
{
	thread->clocks.cpu_ns += cpu_ns;
	thread->clocks.user_ticks_ns += user_ticks * TICK;
	thread->clocks.ticks_ns += (user_ticks + kernel_ticks) * TICK;
	thread->clocks.sleeps += sleeps;
	thread->samples += weight_of_signal(&thread->weights, &thread->clocks).samples;
}

TEST(seconds_are_right_at_any_rate)
{
	for (int64_t period = 100 * NS_PER_US; period < NS_PER_SECOND; period *= 7) {
		struct simulation thread = begin(period);

		for (int i = 0; i < 1000; i++)
			signal_after(&thread, TICK, 1, 0, 0);
		assert_in_range(thread.samples * period, 1000 * TICK - period,
				1000 * TICK + period);
	}
}

TEST(a_long_system_call_counts_and_a_held_signal_does_not)
{
	struct simulation thread = begin(TICK);

	signal_after(&thread, 50 * TICK, 0, 50, 0);
	assert_int_equal(thread.samples, 50);
	signal_after(&thread, 50 * TICK, 50, 0, 0);
	signal_after(&thread, TICK, 1, 0, 0);
	assert_int_equal(thread.samples, 52);
}

/* The call takes 2.5 ticks, and ends half a tick after the last that hit it. */
TEST(a_long_call_does_not_take_the_time_of_what_follows)
{
	struct simulation thread = begin(TICK / 10);
	int64_t in_user_code = 0;

	for (int i = 0; i < 100; i++) {
		thread.clocks.wall_ns += TICK * 5 / 2;
		signal_after(&thread, TICK * 5 / 2, 0, 2, 0);
		in_user_code -= thread.samples;
		thread.clocks.wall_ns += TICK / 2;
		signal_after(&thread, TICK / 2, 1, 0, 0);
		in_user_code += thread.samples;
	}
	assert_int_equal(in_user_code, 1000);
	assert_int_equal(thread.samples, 3000);
}

TEST(stolen_time_is_not_charged)
{
	struct simulation thread = begin(TICK);

	for (int i = 0; i < 1000; i++)
		signal_after(&thread, TICK / 10 * 8, 1, 0, 0);
	assert_in_range(thread.samples, 796, 804);
	assert_false(thread.weights.is_in_step);
}

/* Half of the periods end in the kernel, and send nothing. */
TEST(a_new_perf_period_loses_no_time_and_takes_none_of_the_kernels)
{
	struct simulation thread = begin(TICK);
	int64_t wanted = 0;

	thread.clocks.from_perf = true;
	for (int64_t event = 0; event < 100; event++) {
		int64_t period = event % 2 ? TICK * 3 / 4 : TICK * 5 / 4;
		int64_t cut_short = event ? event * 25 * NS_PER_US : 0;

		thread.clocks.perf_period_ns = period;
		signal_after(&thread, cut_short + period, 0, 0, 0);
		for (int i = 0; i < 9; i++)
			signal_after(&thread, 2 * period, 0, 0, 0);
		wanted += cut_short + 10 * period;
	}
	assert_int_equal(thread.weights.explained_ns, wanted);
}

/* A loop that never sleeps, and is in the kernel for the first quarter of each turn. */
static struct simulation run_beside_perf(int64_t turn, int64_t first_tick, int64_t *in_kernel)
{
	const int64_t period = TICK * 113 / 100;
	struct simulation thread = begin(TICK);

	thread.clocks.perf_period_ns = period;
	*in_kernel = 0;
	for (int64_t tick = first_tick, signal = period; tick < 1000 * TICK;) {
		bool from_perf = thread.clocks.from_perf = signal < tick;
		int64_t now = from_perf ? signal : tick, before = thread.samples;
		bool is_kernel = now % turn < turn / 4;

		thread.clocks.pc++;
		if (!from_perf || !is_kernel)
			signal_after(&thread, now - thread.clocks.cpu_ns, !from_perf && !is_kernel,
				     !from_perf && is_kernel, 0);
		if (from_perf)
			weight_discount_handler(&thread.weights, &thread.clocks,
						thread.clocks.cpu_ns);
		*in_kernel += is_kernel ? thread.samples - before : 0;
		*(from_perf ? &signal : &tick) += from_perf ? period : TICK;
	}
	return thread;
}

TEST(kernel_time_beside_perf_is_right_or_known_to_be_wrong)
{
	int64_t in_kernel;
	struct simulation drifting = run_beside_perf(TICK * 71 / 100, TICK, &in_kernel);

	assert_in_range(in_kernel, 235, 265);
	assert_in_range(drifting.samples, 995, 1001);
	assert_false(drifting.weights.misjudges_kernel_time);

	struct simulation always_hit = run_beside_perf(TICK, TICK / 8, &in_kernel);

	assert_in_range(in_kernel, 235, 265);
	assert_false(always_hit.weights.misjudges_kernel_time);

	struct simulation never_hit = run_beside_perf(TICK, TICK / 2, &in_kernel);

	assert_in_range(never_hit.samples, 735, 765);
	assert_true(never_hit.weights.misjudges_kernel_time);
}

TEST(aliasing_is_detected_and_chance_is_not)
{
	struct simulation periodic = begin(TICK), bursty = begin(TICK);
	uint64_t seed = 1;

	for (int i = 0; i < 40; i++)
		signal_after(&periodic, TICK / 2, 1, 0, 4);
	assert_true(periodic.weights.is_in_step);
	for (int i = 0; i < 20000; i++)
		signal_after(&bursty, (int64_t)draw(&seed, 2 * TICK), 1, 0, 4);
	assert_false(bursty.weights.is_in_step);
}

/* What 1,000 ticks make of a loop that hardly sleeps, each turn taking up to SPREAD_US longer. */
static enum repetition repetition_of(int64_t period_us, uint64_t spread_us)
{
	struct sleep_pattern pattern = { 0 };
	int64_t next_sleep = 1, sleeps = 0;
	uint64_t seed = 1;

	settings.tick_ns = TICK;
	for (int64_t now = TICK; now <= 1000 * TICK; now += TICK) {
		for (; next_sleep <= now; sleeps++)
			next_sleep += (period_us + (int64_t)draw(&seed, spread_us + 1)) * NS_PER_US;
		if (sleeps != pattern.sleeps)
			sleep_pattern_note(&pattern, sleeps, now, now);
	}
	return pattern.verdict;
}

TEST(sleeps_that_keep_time_with_the_tick_are_noticed)
{
	for (const int64_t *us = (int64_t[]){ 500, 1000, 2500, 3000, 4000, 5000, 10000, 16667, 0 };
	     *us; us++)
		assert_int_equal(repetition_of(*us, 0), REPEATS_SURELY);
	assert_int_equal(repetition_of(1000, 20), REPEATS_PERHAPS);
	assert_int_equal(repetition_of(50, 1500), REPEATS_NOT);
	assert_int_equal(repetition_of(100000, 0), REPEATS_NOT);
}

TEST(time_that_no_tick_saw_is_not_passed_on)
{
	struct simulation thread = begin(TICK);

	signal_after(&thread, 100 * TICK, 1, 0, 10000);
	for (int i = 0; i < 99; i++)
		signal_after(&thread, TICK, 1, 0, 0);
	assert_int_equal(thread.samples, 100);
	assert_false(weight_is_owed_for_sleeps(&thread.weights));
}

/* Each round is 20 us of work that ticks see, and a sleep of 20 us that they do not. */
TEST(the_hidden_cost_of_sleeps_goes_to_the_sleeps)
{
	struct simulation thread = begin(TICK);
	int64_t in_sleeps = 0;

	for (int i = 0; i < 500; i++) {
		signal_after(&thread, 2 * TICK, 1, 0, 200);
		in_sleeps += weight_of_sleep(&thread.weights).samples;
	}
	assert_in_range(thread.samples, 495, 500);
	assert_in_range(in_sleeps, 485, 505);
}

/* Preempted at random, a thread is hit at random.  Its first 8 ticks' worth must not fall short. */
TEST(the_start_of_a_preempted_thread_is_not_short)
{
	const int64_t threads = 4000, steps_per_tick = 50, ticks = 8;
	uint64_t seed = 1;
	int64_t weighed = 0;

	for (int i = 0; i < threads; i++) {
		struct simulation thread = begin(TICK);

		for (int64_t step = 0, gap = 0; step < ticks * steps_per_tick; step++) {
			gap += TICK / steps_per_tick;
			if (draw(&seed, steps_per_tick) == 0) {
				signal_after(&thread, gap, 1, 0, 0);
				gap = 0;
			}
		}
		weighed += thread.weights.explained_ns;
	}
	assert_in_range(weighed / threads, ticks * TICK * 97 / 100, ticks * TICK * 103 / 100);
}

/* Threads of 3 ms, hit three times as often in their first millisecond as in each of the others. */
TEST(young_threads_are_weighed_by_age)
{
	enum { THREADS = 20000 };
	int64_t weighed[3] = { 0 };
	uint64_t seed = 1;

	settings.tick_ns = TICK;
	for (int i = 0; i < THREADS; i++) {
		int64_t part = (int64_t[]){ 0, 0, 0, 1, 2, -1, -1 }[draw(&seed, 7)];
		age_set hits = 0;

		if (part >= 0)
			weighed[part] += thread_ages_note_hit(
				&hits, part * NS_PER_MS + (int64_t)draw(&seed, NS_PER_MS));
		thread_ages_note_end(hits, 3 * NS_PER_MS);
	}
	for (size_t i = 0; i < 3; i++)
		assert_in_range(weighed[i] * TICK / AGE_FACTOR_ONE / THREADS, 970000, 1030000);
	assert_false(thread_ages_have_gaps());
	for (int i = 0; i < 10000; i++)
		thread_ages_note_end(0, NS_PER_MS);
	assert_true(thread_ages_have_gaps());
	for (int i = 0; i < 1000; i++)
		thread_ages_note_end(0, 20 * NS_PER_US);
	assert_false(thread_ages_have_gaps());
}

TEST(one_slow_sample_does_not_cut_the_rate)
{
	struct rate_cap cap;

	begin(TICK);
	settings.max_overhead = 10;
	rate_cap_start(&cap, 0);
	assert_false(rate_cap_note_handler(&cap, TICK, 6 * TICK));
	assert_false(rate_cap_note_handler(&cap, 7 * TICK, 7 * TICK + 1000));
	assert_true(rate_cap_note_handler(&cap, 8 * TICK, 13 * TICK));
	assert_true(cap.stride > 1);
}

RUN_TESTS(cmocka_unit_test(one_slow_sample_does_not_cut_the_rate),
	  cmocka_unit_test(quantities_as_people_type_them),
	  cmocka_unit_test(seconds_are_right_at_any_rate),
	  cmocka_unit_test(a_long_system_call_counts_and_a_held_signal_does_not),
	  cmocka_unit_test(a_new_perf_period_loses_no_time_and_takes_none_of_the_kernels),
	  cmocka_unit_test(kernel_time_beside_perf_is_right_or_known_to_be_wrong),
	  cmocka_unit_test(a_long_call_does_not_take_the_time_of_what_follows),
	  cmocka_unit_test(stolen_time_is_not_charged),
	  cmocka_unit_test(time_that_no_tick_saw_is_not_passed_on),
	  cmocka_unit_test(the_hidden_cost_of_sleeps_goes_to_the_sleeps),
	  cmocka_unit_test(the_start_of_a_preempted_thread_is_not_short),
	  cmocka_unit_test(sleeps_that_keep_time_with_the_tick_are_noticed),
	  cmocka_unit_test(young_threads_are_weighed_by_age),
	  cmocka_unit_test(aliasing_is_detected_and_chance_is_not))
