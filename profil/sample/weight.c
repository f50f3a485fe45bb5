#include "profil/scales.h"

#include "base/clock.h"
#include "base/settings.h"

enum {
	/* Samples may stray this many ticks from the CPU clock before they are pulled back. */
	DRIFT_TICKS = 3,
	/* More ticks of user time than this between signals means that they were held up. */
	LATE_TICKS = 4,
};

enum { RHYTHM_TICKS = 256, SIGMAS_SQUARED = 25 };

#define BACK_TO_BACK_NS (20 * NS_PER_US)

void scales_start(struct scales *scales, const struct reading *reading, uint64_t phase)
{
	*scales = (struct scales){
		.ticks_seen_ns = reading->ticks_ns,
		.user_ticks_seen_ns = reading->user_ticks_ns,
		.started_at_ns = reading->cpu_ns,
		.rhythm.last_cpu_ns = reading->cpu_ns,
		/* A random phase keeps rounding fair to threads that live less than a period. */
		.credit_ns = (int64_t)(phase % (uint64_t)settings.period_ns),
	};
}

/* How far the clock *SEEN has moved, in whole ticks' worth. */
static int64_t advance(int64_t *seen, int64_t now)
{
	int64_t moved = now > *seen ? now - *seen : 0;

	*seen = now;
	return (moved + settings.tick_ns / 2) / settings.tick_ns * settings.tick_ns;
}

/*
 * A thread that wakes at a multiple of the tick's rate is hit at the same point of its loop every
 * time.  Then the ticks misjudge its CPU time by the same amount each, which chance would not.
 */
static void listen_for_rhythm(struct scales *scales, const struct reading *reading, int64_t weight)
{
	struct rhythm *rhythm = &scales->rhythm;
	int64_t error = (reading->cpu_ns - rhythm->last_cpu_ns - weight) / NS_PER_US;

	if (rhythm->ticks % RHYTHM_TICKS == 0 || error > 1000000 || error < -1000000) {
		*rhythm = (struct rhythm){ reading->cpu_ns, reading->sleeps, .ticks = 1 };
		return;
	}
	rhythm->last_cpu_ns = reading->cpu_ns;
	rhythm->ticks++;
	rhythm->error_sum += error;
	rhythm->error_squares += error * error;

	int64_t noticeable = rhythm->ticks * settings.tick_ns / NS_PER_US / 50;

	if (rhythm->error_sum * rhythm->error_sum > SIGMAS_SQUARED * rhythm->error_squares &&
	    rhythm->error_sum * rhythm->error_sum > noticeable * noticeable &&
	    reading->sleeps - rhythm->sleeps_before > rhythm->ticks / 4)
		scales->is_in_step = true;
}

/*
 * Each tick that hits the thread stands for a tick of CPU time, however little the thread ran:
 * that is what makes short and bursty threads come out right.  A long system call takes many ticks
 * and one signal, so they are counted on the clocks that only ticks advance.
 */
static int64_t weigh_timer(struct scales *scales, const struct reading *reading)
{
	int64_t all = advance(&scales->ticks_seen_ns, reading->ticks_ns);
	int64_t user = advance(&scales->user_ticks_seen_ns, reading->user_ticks_ns);
	int64_t kernel = all > user ? all - user : 0;

	if (all == 0)
		user = settings.tick_ns;
	listen_for_rhythm(scales, reading, user + kernel);
	scales->user_ns_since_perf = reading->has_perf ? scales->user_ns_since_perf + user : 0;
	if (reading->has_perf &&
	    scales->user_ns_since_perf <= LATE_TICKS * (settings.tick_ns + settings.period_ns)) {
		/* A tick that hit the delivery of perf's signal is in that signal's period. */
		bool hit_delivery =
			reading->pc == scales->perf_pc &&
			reading->cpu_ns - scales->perf_handler_left_ns < BACK_TO_BACK_NS;

		return hit_delivery ? 0 : kernel;
	}
	if (user > LATE_TICKS * settings.tick_ns && !reading->in_profiler) {
		/* Where that time went is unknown, so it must not land here. */
		scales->accounted_ns += user + kernel - settings.tick_ns;
		return settings.tick_ns;
	}
	return user + kernel;
}

/* Stolen time, throttling and luck all part the samples from the clock.  Correct that gently. */
static int64_t correct_drift(const struct scales *scales, int64_t cpu_ns, int64_t weight,
			     int64_t most)
{
	int64_t behind = cpu_ns - scales->started_at_ns - scales->accounted_ns - weight;
	int64_t step = weight < most ? weight : most;

	if (behind > DRIFT_TICKS * settings.tick_ns)
		return weight + step;
	return behind < -DRIFT_TICKS * settings.tick_ns ? weight - step : weight;
}

uint32_t scales_weigh(struct scales *scales, const struct reading *reading)
{
	int64_t weight = reading->from_perf ? settings.period_ns : weigh_timer(scales, reading);

	weight = correct_drift(scales, reading->cpu_ns, weight,
			       reading->from_perf ? settings.period_ns : settings.tick_ns);
	scales->accounted_ns += weight;
	scales->explained_ns += weight;
	scales->credit_ns += weight;
	if (scales->credit_ns < settings.period_ns)
		return 0;

	int64_t samples = scales->credit_ns / settings.period_ns;

	scales->credit_ns %= settings.period_ns;
	return (uint32_t)samples;
}

void scales_discount_handler(struct scales *scales, const struct reading *reading, int64_t left_ns)
{
	scales->credit_ns -= left_ns - reading->cpu_ns;
	if (reading->from_perf) {
		scales->user_ns_since_perf = 0;
		scales->perf_handler_left_ns = left_ns;
		scales->perf_pc = reading->pc;
	}
}
