/* Each rule for weighing signals against a simulated kernel. */
#include <stdlib.h>

#include "unit.h"

#include "base/os/clock.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "profil/sample/rate_cap.h"
#include "profil/sample/skew.h"
#include "profil/sample/thread_ages.h"

#define TICK (4 * NS_PER_MS)

struct simulation {
	struct weights weights;
	struct skew_errors errors;
	int64_t cpu_ns, cpu_at_tick_ns, skewed_ns, preemptions;
	bool has_event;
};

static struct simulation begin(bool has_event)
{
	struct simulation thread = { .has_event = has_event };

	settings.tick_ns = settings.period_ns = TICK;
	weight_start(&thread.weights, 0);
	return thread;
}

/* The weight of a signal that tells of these ticks, after that much more CPU time and SLEEPS. */
static int64_t tick_after(struct simulation *thread, int64_t cpu_ns, int64_t user_ticks,
			  int64_t kernel_ticks, int64_t sleeps)
{
	struct stretch stretch = { .cpu_ns = (thread->cpu_ns += cpu_ns) - thread->cpu_at_tick_ns,
				   .sleeps = sleeps,
				   .preemptions = thread->preemptions,
				   .user_ns = user_ticks * TICK,
				   .kernel_ns = kernel_ticks * TICK,
				   .age_factor = AGE_FACTOR_ONE,
				   .has_event = thread->has_event };
	struct tick_weight weight = weight_of_tick(&thread->weights, stretch, thread->cpu_ns);

	thread->cpu_at_tick_ns = thread->cpu_ns;
	thread->skewed_ns += skew_test_errors(&thread->errors, stretch, weight);
	return weight.ns;
}

static int64_t period_after(struct simulation *thread, int64_t cpu_ns, int64_t period_ns)
{
	return weight_of_period(&thread->weights, period_ns, thread->cpu_ns += cpu_ns);
}

TEST(seconds_are_right_at_any_rate)
{
	for (int64_t period = 100 * NS_PER_US; period < NS_PER_SECOND; period *= 7) {
		int64_t credit = 0, samples = 0;

		settings.period_ns = period;
		for (int i = 0; i < 1000; i++)
			samples += weight_in_samples(&credit, TICK, period, TICK).samples;
		assert_in_range(samples * period, 1000 * TICK - period, 1000 * TICK);
	}
}

TEST(one_observation_is_worth_all_its_samples)
{
	int64_t credit = 0;

	settings.period_ns = TICK / 4;
	assert_int_equal(weight_in_samples(&credit, TICK, TICK / 4, TICK).grain, 4);
	assert_int_equal(weight_in_samples(&credit, 10 * TICK, TICK / 4, TICK).grain, 40);
	assert_int_equal(weight_in_samples(&credit, TICK, 2 * TICK, 2 * TICK).samples, 0);
	assert_int_equal(weight_in_samples(&credit, TICK, 2 * TICK, 2 * TICK).grain, 8);
}

TEST(a_tick_among_sleeps_stands_for_one_tick)
{
	struct simulation thread = begin(false);

	assert_int_equal(tick_after(&thread, TICK / 10, 1, 0, 1), TICK);
	assert_int_equal(tick_after(&thread, 5 * TICK, 1, 0, 20), TICK);
}

TEST(a_long_system_call_counts_and_a_held_signal_does_not)
{
	struct simulation thread = begin(false);

	assert_int_equal(tick_after(&thread, 50 * TICK, 0, 50, 0), 50 * TICK);
	assert_int_equal(tick_after(&thread, 50 * TICK, 50, 0, 0), TICK);
	assert_int_equal(tick_after(&thread, TICK, 1, 0, 0), TICK);
}

TEST(a_thread_that_stays_awake_is_weighed_by_its_clock)
{
	struct simulation thread = begin(false);

	for (int i = 0; i < 10; i++)
		tick_after(&thread, TICK, 1, 0, 0);
	assert_int_equal(tick_after(&thread, 3 * TICK, 1, 0, 0), 3 * TICK);
	assert_int_equal(tick_after(&thread, 12 * TICK, 1, 0, 0), 8 * TICK);
	/* The host steals a fifth. */
	for (int i = 0; i < 1000; i++)
		assert_int_equal(tick_after(&thread, TICK / 10 * 8, 1, 0, 0), TICK / 10 * 8);
	assert_int_equal(thread.skewed_ns, 0);
}

/* Preempted at random, a thread is hit at random.  Its first 8 ticks' worth must not fall short. */
TEST(the_start_of_a_preempted_thread_is_not_short)
{
	const int64_t threads = 4000, steps_per_tick = 50, ticks = 8;
	uint64_t seed = 1;
	int64_t weighed = 0;

	for (int i = 0; i < threads; i++) {
		struct simulation thread = begin(false);

		for (int64_t step = 0, gap = 0; step < ticks * steps_per_tick; step++) {
			gap += TICK / steps_per_tick;
			if (draw(&seed, steps_per_tick) == 0) {
				weighed += tick_after(&thread, gap, 1, 0, 0);
				gap = 0;
			}
		}
	}
	assert_in_range(weighed / threads, ticks * TICK * 97 / 100, ticks * TICK * 103 / 100);
}

/* Half of the periods end in the kernel, and send nothing. */
TEST(a_new_perf_period_loses_no_time_and_takes_none_of_the_kernels)
{
	struct simulation thread = begin(true);

	for (int64_t event = 0; event < 100; event++) {
		int64_t period = event % 2 ? TICK * 3 / 4 : TICK * 5 / 4;
		int64_t cut_short = event * 25 * NS_PER_US;
		int64_t more_lag = event ? period - TICK : 0;

		assert_int_equal(period_after(&thread, cut_short + period, period),
				 cut_short + period + more_lag);
		for (int i = 0; i < 9; i++)
			assert_int_equal(period_after(&thread, 2 * period, period), period);
	}
}

TEST(a_first_event_goes_on_from_the_last_tick)
{
	struct simulation thread = begin(false);

	tick_after(&thread, TICK, 1, 0, 0);
	assert_int_equal(period_after(&thread, TICK / 2 + TICK * 9 / 10, TICK * 9 / 10),
			 TICK * 14 / 10 - TICK / 20);
}

TEST(queued_perf_signals_stand_for_nothing)
{
	struct simulation thread = begin(true);
	int64_t weighed = period_after(&thread, 100 * TICK, TICK);

	for (int i = 0; i < 99; i++)
		weighed += period_after(&thread, 0, TICK);
	assert_int_equal(weighed, 2 * TICK);
}

/* A loop that never sleeps, and is in the kernel for the first quarter of each turn. */
static struct simulation run_beside_perf(int64_t turn, int64_t first_tick, int64_t weighed[2])
{
	const int64_t period = TICK * 113 / 100;
	struct simulation thread = begin(true);

	weighed[0] = weighed[1] = 0;
	for (int64_t tick = first_tick, signal = period; tick < 1000 * TICK;) {
		bool from_perf = signal < tick;
		int64_t now = from_perf ? signal : tick;
		bool is_kernel = now % turn < turn / 4;

		if (!from_perf)
			weighed[is_kernel] +=
				tick_after(&thread, now - thread.cpu_ns, !is_kernel, is_kernel, 0);
		else if (!is_kernel)
			weighed[0] += period_after(&thread, now - thread.cpu_ns, period);
		*(from_perf ? &signal : &tick) += from_perf ? period : TICK;
	}
	return thread;
}

TEST(kernel_time_beside_perf_is_right_or_known_to_be_wrong)
{
	int64_t weighed[2];

	assert_int_equal(run_beside_perf(TICK * 71 / 100, TICK, weighed).skewed_ns, 0);
	assert_in_range(weighed[1] / TICK, 235, 265);
	assert_in_range((weighed[0] + weighed[1]) / TICK, 995, 1001);

	/* Its total is right, but all of it goes to whichever call the ticks hit. */
	assert_in_range(run_beside_perf(TICK, TICK / 8, weighed).skewed_ns / TICK, 200, 265);
	assert_in_range(weighed[1] / TICK, 235, 265);

	assert_in_range(run_beside_perf(TICK, TICK / 2, weighed).skewed_ns / TICK, 200, 265);
	assert_in_range(weighed[0] / TICK, 735, 765);
	assert_int_equal(weighed[1], 0);
}

/* Ticks hit the thread a quarter more or less often than its time deserves. */
TEST(a_crowded_cpu_alone_does_not_skew_kernel_time)
{
	for (int64_t gap = TICK * 3 / 4; gap < 2 * TICK; gap += TICK / 2) {
		struct simulation fair = begin(true), in_step = begin(true);
		int64_t weighed = 0;

		fair.preemptions = in_step.preemptions = 1;
		for (int i = 0; i < 1000; i++) {
			weighed += tick_after(&fair, gap, 0, 1, 0);
			period_after(&in_step, gap / 2, gap / 2);
			tick_after(&in_step, gap / 2, 0, 1, 0);
		}
		assert_int_equal(fair.skewed_ns, 0);
		assert_in_range(weighed / gap, 985, 1015);
		assert_in_range(in_step.skewed_ns / gap, 450, 500);
	}
}

/* Ticks and periods each end in the kernel one time in 40.  Runs last 250 ticks. */
TEST(rare_kernel_time_beside_perf_is_not_lost)
{
	const int64_t runs = 2000, ticks = 250;
	int64_t far_off = 0;
	uint64_t seed = 1;

	for (int i = 0; i < runs; i++) {
		struct simulation thread = begin(true);
		int64_t lost = ticks * TICK;

		for (int j = 0; j < ticks; j++) {
			bool is_kernel = draw(&seed, 40) == 0;

			if (draw(&seed, 40))
				lost -= period_after(&thread, TICK, TICK);
			else
				thread.cpu_ns += TICK;
			lost -= tick_after(&thread, 0, !is_kernel, is_kernel, 0);
		}
		far_off += llabs(lost) > 5 * TICK;
	}
	assert_in_range(far_off, 0, runs / 50);
}

/* Each turn is 20 us of work, and a sleep of 20 us of which ticks see a tenth. */
TEST(the_hidden_cost_of_sleeps_goes_to_the_ticks_that_hit_them)
{
	struct simulation thread = begin(false);
	int64_t in_sleeps = 0;

	for (int i = 0; i < 100; i++) {
		for (int j = 0; j < 10; j++)
			assert_int_equal(tick_after(&thread, TICK * 19 / 10, 1, 0, 190), TICK);
		in_sleeps += tick_after(&thread, TICK, 0, 1, 100);
	}
	assert_int_equal(in_sleeps, 1000 * TICK);
	assert_int_equal(thread.skewed_ns, 0);
}

TEST(time_that_no_tick_saw_is_not_passed_on)
{
	struct simulation thread = begin(false);

	assert_int_equal(tick_after(&thread, 100 * TICK, 1, 0, 10000), TICK);
	assert_true(thread.skewed_ns > 0);
	for (int i = 0; i < 10; i++)
		assert_int_equal(tick_after(&thread, TICK, 1, 0, 0), TICK);
	assert_int_equal(tick_after(&thread, TICK, 0, 1, 0), TICK);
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

	begin(false);
	settings.max_overhead = 10;
	rate_cap_start(&cap, 0);
	rate_cap_note_cost(&cap, 5 * TICK, 6 * TICK);
	assert_false(cap.was_cut);
	rate_cap_note_cost(&cap, 1000, 7 * TICK);
	assert_false(cap.was_cut);
	rate_cap_note_cost(&cap, 5 * TICK, 13 * TICK);
	assert_true(cap.was_cut);
	assert_true(cap.stride > 1);
}

TEST(dear_delivery_cuts_the_rate_at_once)
{
	struct rate_cap cap;

	settings.period_ns = 250 * NS_PER_US;
	settings.max_overhead = 10;
	rate_cap_start(&cap, 0);
	rate_cap_note_delivery(&cap, 5 * NS_PER_US);
	assert_false(cap.was_cut);
	rate_cap_note_delivery(&cap, 45 * NS_PER_US);
	assert_true(cap.was_cut);
	assert_int_equal(cap.stride, 3);
}

TEST(ticks_that_keep_erring_are_skewed_and_chance_is_not)
{
	struct simulation over = begin(false), under = begin(false), bursty = begin(false);
	uint64_t seed = 1;

	for (int i = 0; i < 42; i++) {
		tick_after(&over, TICK * 95 / 100, 1, 0, 4);
		tick_after(&under, 2 * TICK, 1, 0, 4);
	}
	assert_int_equal(over.skewed_ns, 42 * TICK);
	assert_true(under.skewed_ns >= 42 * TICK);
	for (int i = 0; i < 20000; i++) {
		int64_t steps = 1;

		while (draw(&seed, 100))
			steps++;
		tick_after(&bursty, steps * TICK / 100, 1, 0, 1 + steps / 25);
	}
	assert_in_range(bursty.skewed_ns, 0, bursty.cpu_ns / 50);
}

RUN_TESTS(cmocka_unit_test(seconds_are_right_at_any_rate),
	  cmocka_unit_test(one_observation_is_worth_all_its_samples),
	  cmocka_unit_test(a_tick_among_sleeps_stands_for_one_tick),
	  cmocka_unit_test(a_long_system_call_counts_and_a_held_signal_does_not),
	  cmocka_unit_test(a_thread_that_stays_awake_is_weighed_by_its_clock),
	  cmocka_unit_test(the_start_of_a_preempted_thread_is_not_short),
	  cmocka_unit_test(a_new_perf_period_loses_no_time_and_takes_none_of_the_kernels),
	  cmocka_unit_test(a_first_event_goes_on_from_the_last_tick),
	  cmocka_unit_test(queued_perf_signals_stand_for_nothing),
	  cmocka_unit_test(kernel_time_beside_perf_is_right_or_known_to_be_wrong),
	  cmocka_unit_test(a_crowded_cpu_alone_does_not_skew_kernel_time),
	  cmocka_unit_test(rare_kernel_time_beside_perf_is_not_lost),
	  cmocka_unit_test(the_hidden_cost_of_sleeps_goes_to_the_ticks_that_hit_them),
	  cmocka_unit_test(time_that_no_tick_saw_is_not_passed_on),
	  cmocka_unit_test(young_threads_are_weighed_by_age),
	  cmocka_unit_test(one_slow_sample_does_not_cut_the_rate),
	  cmocka_unit_test(dear_delivery_cuts_the_rate_at_once),
	  cmocka_unit_test(ticks_that_keep_erring_are_skewed_and_chance_is_not))
