/* The parts of timing calls that need no running program. */
#include "features/latency/histogram.h"
#include "features/latency/readings.h"
#include "features/latency/recent_samples.h"
#include "tests/unit/unit.h"

#define MS INT64_C(1000000)

TEST(a_bucket_holds_its_lengths_within_one_percent)
{
	uint64_t seed = 1;

	for (int i = 0; i < 100000; i++) {
		uint64_t ns =
			(draw(&seed, 1 << 24) << 24 | draw(&seed, 1 << 24)) >> draw(&seed, 48);
		size_t bucket = histogram_bucket(ns);
		uint64_t low = histogram_start(bucket), high = histogram_start(bucket + 1) - 1;

		assert_true(bucket < HISTOGRAM_BUCKETS && low <= ns && ns <= high);
		assert_true((high - low) * 50 <= low);
	}
	assert_int_equal(histogram_bucket(UINT64_MAX), HISTOGRAM_BUCKETS - 1);
}

/* The call takes 10 ms, and begins GAP after a reading of all zeros. */
static void check_split(int64_t gap, struct reading after, int64_t running, int64_t runqueue,
			int64_t unsure)
{
	uint64_t numbers[SLOW_NUMBERS] = { [SLOW_NS] = 10 * MS };

	after.at = gap + 10 * MS;
	readings_split(numbers, gap, &(struct reading){ 0 }, &after);
	assert_int_equal(numbers[SLOW_RUNNING_NS], running);
	assert_int_equal(numbers[SLOW_RUNQUEUE_NS], runqueue);
	assert_int_equal(numbers[SLOW_UNSURE_NS], unsure);
}

TEST(readings_split_a_call)
{
	check_split(0, (struct reading){ .cpu_ns = 2 * MS, .runqueue_ns = MS, .sleeps = 1 }, 2 * MS,
		    MS, 0);
	/* It never slept, so it needs no word from /proc. */
	check_split(0, (struct reading){ .cpu_ns = 2 * MS }, 2 * MS, 8 * MS, 0);
	/* However old the reading, a thread that was always on its CPU ran. */
	check_split(50 * MS, (struct reading){ .cpu_ns = 60 * MS }, 10 * MS, 0, 0);
	/* Its sleep may well have come before the call. */
	check_split(50 * MS, (struct reading){ .cpu_ns = 15 * MS, .sleeps = 1 }, 10 * MS, 0,
		    10 * MS);
	/* The same, though with a preemption it was off its CPU for longer than the gap. */
	check_split(
		8 * MS,
		(struct reading){
			.cpu_ns = 5 * MS, .runqueue_ns = 7 * MS, .sleeps = 1, .preemptions = 1 },
		3 * MS, 7 * MS, 5 * MS);
}

static int64_t ns_of_frame(const struct recent_samples *recent, int64_t start, uint32_t frame)
{
	struct recent_sample chosen[4];
	int64_t ns = 0;

	for (size_t i = recent_samples_choose(recent, false, start, INT64_MAX, chosen, 4); i-- > 0;)
		ns += chosen[i].frame == frame ? chosen[i].ns : 0;
	return ns;
}

TEST(thinned_samples_keep_their_shares)
{
	enum { SAMPLES = 200000 };
	static struct recent_samples recent;

	for (int64_t i = 0; i < SAMPLES; i++)
		recent_samples_add(&recent, (struct recent_sample){
						    i * MS, MS, .frame = i < SAMPLES / 4 ? 1 : 2 });
	assert_int_equal(ns_of_frame(&recent, 0, 1) + ns_of_frame(&recent, 0, 2), SAMPLES * MS);
	assert_in_range(ns_of_frame(&recent, 0, 1) / MS, SAMPLES / 5, SAMPLES * 3 / 10);
	assert_in_range(ns_of_frame(&recent, (SAMPLES - 1000) * MS, 2) / MS, 950, 1050);
	assert_int_equal(ns_of_frame(&recent, (SAMPLES - 10) * MS, 2), 10 * MS);
}

RUN_TESTS(cmocka_unit_test(a_bucket_holds_its_lengths_within_one_percent),
	  cmocka_unit_test(readings_split_a_call),
	  cmocka_unit_test(thinned_samples_keep_their_shares))
