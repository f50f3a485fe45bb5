/* What ticks make of simulated loops that read the clock. */
#include "unit.h"

#include "base/process/settings.h"
#include "profil/sample/clock_reads.h"

#define TICK (4 * NS_PER_MS)
#define POLL_NS (2 * NS_PER_US)

struct simulation {
	struct clock_reads reads;
	struct clock_watching watching;
	int64_t now, next_tick, sleeps, preemptions;
	int64_t lost_at_tick; /* to another thread, if it is a tick or more */
};

static struct simulation begin(void)
{
	settings.tick_ns = TICK;
	return (struct simulation){ .now = NS_PER_SECOND, .next_tick = NS_PER_SECOND + TICK / 3 };
}

static void work(struct simulation *thread, int64_t ns)
{
	for (thread->now += ns; thread->next_tick <= thread->now;) {
		thread->preemptions += thread->lost_at_tick >= TICK;
		clock_reads_note_tick(&thread->reads, &thread->watching, thread->sleeps,
				      thread->preemptions,
				      thread->next_tick + thread->lost_at_tick);
		thread->now += thread->lost_at_tick;
		thread->next_tick += TICK + thread->lost_at_tick / TICK * TICK;
	}
}

static void wait_until(struct simulation *thread, int64_t moment)
{
	do {
		work(thread, POLL_NS);
		clock_reads_note(&thread->reads, 1, CLOCK_MONOTONIC, thread->now);
	} while (thread->now < moment);
}

/* Works for about half of each turn, and is held up in one wait of every few. */
static enum repetition verdict_on_loop(int64_t period_us, uint64_t spread_us, int64_t seconds)
{
	struct simulation thread = begin();
	uint64_t seed = 1;

	for (int64_t next = thread.now; next < (1 + seconds) * NS_PER_SECOND;) {
		work(&thread, (period_us / 2 + (int64_t)draw(&seed, period_us / 10)) * NS_PER_US);
		next += (period_us + (int64_t)draw(&seed, spread_us + 1)) * NS_PER_US;
		if (draw(&seed, 8) == 0) {
			wait_until(&thread, thread.now + 20 * POLL_NS);
			work(&thread, period_us / 10 * NS_PER_US);
		}
		wait_until(&thread, next);
	}
	return thread.watching.verdict;
}

TEST(waits_that_keep_time_with_the_tick_are_noticed)
{
	for (const int64_t *us = (int64_t[]){ 250, 1000, 2500, 3000, 4000, 5000, 10000, 20000, 0 };
	     *us; us++)
		assert_int_equal(verdict_on_loop(*us, 0, 2), REPEATS_SURELY);
}

TEST(waits_that_drift_are_only_suspected)
{
	assert_int_equal(verdict_on_loop(1013, 0, 20), REPEATS_PERHAPS);
	assert_int_equal(verdict_on_loop(4020, 0, 20), REPEATS_PERHAPS);
	assert_int_equal(verdict_on_loop(200, 100, 20), REPEATS_PERHAPS);
	assert_int_equal(verdict_on_loop(3000, 2000, 20), REPEATS_PERHAPS);
}

TEST(a_wait_that_ticks_hold_up_has_not_ended)
{
	for (const int64_t *lost = (int64_t[]){ 100 * NS_PER_US, 400 * NS_PER_US, TICK, 0 }; *lost;
	     lost++) {
		struct simulation thread = begin();

		thread.lost_at_tick = *lost;
		wait_until(&thread, 5 * NS_PER_SECOND);
		assert_int_equal(thread.watching.verdict, REPEATS_PERHAPS);
	}
}

TEST(rare_reads_and_frequent_sleeps_are_not_suspected)
{
	struct simulation timing = begin(), serving = begin();

	for (int i = 0; i < 2000; i++) {
		work(&timing, NS_PER_MS);
		wait_until(&timing, 0);
		wait_until(&serving, serving.now + 1013 * NS_PER_US);
		serving.sleeps++;
	}
	assert_int_equal(timing.watching.verdict, REPEATS_NOT);
	assert_int_equal(serving.watching.verdict, REPEATS_NOT);
}

TEST(reading_the_cpu_clock_matters_only_on_a_crowded_cpu)
{
	struct simulation thread = begin();

	for (int is_crowded = 0; is_crowded < 2; is_crowded++) {
		for (int i = 0; i < 20; i++) {
			work(&thread, 10 * NS_PER_MS);
			clock_reads_note_cpu_clock(&thread.reads);
			thread.preemptions += is_crowded;
		}
		assert_int_equal(thread.watching.verdict,
				 is_crowded ? REPEATS_PERHAPS : REPEATS_NOT);
	}
}

RUN_TESTS(cmocka_unit_test(waits_that_keep_time_with_the_tick_are_noticed),
	  cmocka_unit_test(waits_that_drift_are_only_suspected),
	  cmocka_unit_test(a_wait_that_ticks_hold_up_has_not_ended),
	  cmocka_unit_test(rare_reads_and_frequent_sleeps_are_not_suspected),
	  cmocka_unit_test(reading_the_cpu_clock_matters_only_on_a_crowded_cpu))
