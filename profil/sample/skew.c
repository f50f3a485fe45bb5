#include "profil/sample/skew.h"

#include "base/os/clock.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "base/util/random.h"

enum {
	ERROR_WINDOW_TICKS = 4096,
	SIGMAS_SQUARED = 20,
	/* The second is for kernel time beside an event, whose own interrupts ticks do not see. */
	NOTICEABLE_PERCENT = 2,
	NOTICEABLE_KERNEL_PERCENT = 10,

	PHASE_WINDOW_TICKS = 32,
	/* A loop whose turns are longer than 8 ticks is seen in enough places. */
	LEAST_TICKS_WITH_MOMENTS = PHASE_WINDOW_TICKS / 8,
	MOST_DIPS = 6,
	MEAN_SHARE = 1000,
	NOTICEABLE_UNEVENNESS = MEAN_SHARE / 20,
	LEAST_CORRELATION_PERCENT = 80,
	/* Work that only drifts slowly past the tick does not stay alike for so many windows. */
	REPEATS_TO_JUDGE = 3,
};

THREAD_LOCAL struct skew_phases skew_own_phases;
uint64_t skew_phase_factor;

/*
 * On a crowded CPU, ticks hit a thread more or less often than its time deserves, whatever it does.
 * Its weights make up for that.  So only the kernel's share of such a stretch can be wrong.
 */
static int64_t error_of(struct stretch stretch, struct tick_weight weight)
{
	if (!stretch.has_event || !stretch.preemptions || stretch.sleeps || !stretch.kernel_ns)
		return weight.missed_ns;

	const int64_t hit = stretch.user_ns + stretch.kernel_ns;

	return weight.missed_ns +
	       (hit - stretch.cpu_ns) / (hit / NS_PER_US) * (stretch.kernel_ns / NS_PER_US);
}

int64_t skew_test_errors(struct skew_errors *errors, struct stretch stretch,
			 struct tick_weight weight)
{
	const int64_t wake_ups = stretch.sleeps * DEAREST_WAKE_UP_NS;

	if (weight.missed_ns - wake_ups > SKEW_TICKS_UNSEEN * settings.tick_ns)
		return weight.missed_ns;

	int64_t error = error_of(stretch, weight);

	error = (error < NS_PER_SECOND && error > -NS_PER_SECOND) * error / NS_PER_US;

	if (errors->has_event != stretch.has_event)
		*errors = (struct skew_errors){ .has_event = stretch.has_event };
	errors->kernel_ns += weight.missed_ns + stretch.kernel_ns;
	errors->span_ns += most(stretch.cpu_ns, weight.ns);
	errors->sum_us += error;
	errors->squares += error * error;
	errors->wake_ups_us += wake_ups / NS_PER_US;

	/* By chance, errors would cancel.  What the cost of sleeps can explain does not count. */
	int64_t sum = errors->sum_us < 0 ? -errors->sum_us : errors->sum_us - errors->wake_ups_us;
	int64_t noticeable = errors->span_ns / NS_PER_US / 100 *
			     (stretch.has_event ? NOTICEABLE_KERNEL_PERCENT : NOTICEABLE_PERCENT);
	/* Beside an event, only kernel time rests on ticks. */
	int64_t span = stretch.has_event ? errors->kernel_ns : errors->span_ns;
	bool is_skewed = sum > noticeable && sum * sum > SIGMAS_SQUARED * errors->squares;

	if (is_skewed || ++errors->ticks == ERROR_WINDOW_TICKS)
		*errors = (struct skew_errors){ 0 };
	return is_skewed && span > 0 ? span : weight.dropped_ns;
}

/* Any thread stands still for the tick, and for a host's.  So the lowest few counts are raised. */
static void fill_dips(uint32_t counts[SKEW_PHASES])
{
	uint32_t floor = 0;

	for (size_t i = 0; i < SKEW_PHASES; i++) {
		int below = 0;

		for (size_t j = 0; j < SKEW_PHASES; j++)
			below += counts[j] < counts[i];
		floor = below <= MOST_DIPS && counts[i] > floor ? counts[i] : floor;
	}
	for (size_t i = 0; i < SKEW_PHASES; i++)
		counts[i] = counts[i] > floor ? counts[i] : floor;
}

/* Whether this window's moments are as uneven as the last one's, and in the same way. */
static bool repeats(struct skew_phases *phases)
{
	int64_t total = 0, product = 0, squares = 0, earlier_squares = 0;

	fill_dips(phases->counts);
	for (size_t i = 0; i < SKEW_PHASES; i++)
		total += phases->counts[i];
	for (size_t i = 0; i < SKEW_PHASES && total; i++) {
		int64_t off =
			(int64_t)phases->counts[i] * SKEW_PHASES * MEAN_SHARE / total - MEAN_SHARE;
		int64_t earlier = phases->earlier[i];

		product += off * earlier;
		squares += off * off;
		earlier_squares += earlier * earlier;
		phases->earlier[i] = (int16_t)off;
	}
	/* The unevenness that repeats is the root of the mean product. */
	return product > (int64_t)SKEW_PHASES * NOTICEABLE_UNEVENNESS * NOTICEABLE_UNEVENNESS &&
	       product * product >= squares * earlier_squares / 10000 * LEAST_CORRELATION_PERCENT *
					    LEAST_CORRELATION_PERCENT;
}

/*
 * Preemption between ticks makes even a steady thread skip some phases and repeat others.  Such a
 * stretch counts as one visit to each, and as average where it had none.
 */
static void add_stretch(struct skew_phases *phases, bool is_broken)
{
	uint32_t sum = 0, visited = 0;

	for (size_t i = 0; i < SKEW_PHASES; i++) {
		if (is_broken && phases->visits[i] > 1)
			phases->since_tick[i] /= phases->visits[i];
		sum += phases->since_tick[i];
		visited += phases->since_tick[i] > 0;
	}
	for (size_t i = 0; i < SKEW_PHASES && visited; i++) {
		phases->counts[i] +=
			is_broken && !phases->since_tick[i] ? sum / visited : phases->since_tick[i];
		phases->since_tick[i] = phases->visits[i] = 0;
	}
	phases->ticks_with_moments += visited > 0;
}

int64_t skew_test_phases(struct skew_phases *phases, struct stretch stretch)
{
	const int64_t off = stretch.cpu_ns - settings.tick_ns,
		      width = settings.tick_ns / SKEW_PHASES;

	add_stretch(phases, stretch.preemptions && (off < -width || off > width));
	phases->span_ns += stretch.cpu_ns;
	if (++phases->ticks < PHASE_WINDOW_TICKS)
		return 0;

	int64_t span = phases->span_ns;

	if (phases->ticks_with_moments < LEAST_TICKS_WITH_MOMENTS || !repeats(phases))
		phases->repeats = 0;
	else if (phases->repeats < REPEATS_TO_JUDGE)
		phases->repeats++;
	/* Two sites may have drawn the same weight. */
	if (++phases->windows % 2 && phases->repeats == 0)
		phases->salt = random_next();
	for (size_t i = 0; i < SKEW_PHASES; i++)
		phases->counts[i] = 0;
	phases->ticks = phases->ticks_with_moments = 0;
	if (phases->repeats == 0 || phases->repeats == REPEATS_TO_JUDGE)
		phases->span_ns = 0;
	return phases->repeats == REPEATS_TO_JUDGE ? span : 0;
}
