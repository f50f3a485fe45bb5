#include "profil/sample/weight.h"

#include "base/os/clock.h"
#include "base/process/settings.h"

enum {
	/* Samples may stray this many ticks from the CPU clock before they are pulled back. */
	DRIFT_TICKS = 3,
	/* More ticks of user time than this between signals means that they were held up. */
	LATE_TICKS = 4,
};

enum { WINDOW_TICKS = 256, SIGMAS_SQUARED = 25 };

#define BACK_TO_BACK_NS (20 * NS_PER_US)

void weight_start(struct weight_state *weights, const struct reading *reading, uint64_t phase)
{
	*weights = (struct weight_state){
		.ticks_seen_ns = reading->ticks_ns,
		.user_ticks_seen_ns = reading->user_ticks_ns,
		.started_at_ns = reading->cpu_ns,
		.errors.last_cpu_ns = reading->cpu_ns,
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
static void check_for_aliasing(struct weight_state *weights, const struct reading *reading,
			       int64_t weight)
{
	struct tick_errors *errors = &weights->errors;
	int64_t error = (reading->cpu_ns - errors->last_cpu_ns - weight) / NS_PER_US;

	if (errors->ticks % WINDOW_TICKS == 0 || error > 1000000 || error < -1000000) {
		*errors = (struct tick_errors){ reading->cpu_ns, reading->sleeps, .ticks = 1 };
		return;
	}
	errors->last_cpu_ns = reading->cpu_ns;
	errors->ticks++;
	errors->error_sum += error;
	errors->error_squares += error * error;

	int64_t noticeable = errors->ticks * settings.tick_ns / NS_PER_US / 50;

	if (errors->error_sum * errors->error_sum > SIGMAS_SQUARED * errors->error_squares &&
	    errors->error_sum * errors->error_sum > noticeable * noticeable &&
	    reading->sleeps - errors->sleeps_before > errors->ticks / 4)
		weights->is_in_step = true;
}

/*
 * Each tick that hits the thread stands for a tick of CPU time, however little the thread ran:
 * that is what makes short and bursty threads come out right.  A long system call takes many ticks
 * and one signal, so they are counted on the clocks that only ticks advance.
 */
static int64_t weigh_timer(struct weight_state *weights, const struct reading *reading)
{
	int64_t all = advance(&weights->ticks_seen_ns, reading->ticks_ns);
	int64_t user = advance(&weights->user_ticks_seen_ns, reading->user_ticks_ns);
	int64_t kernel = all > user ? all - user : 0;

	if (all == 0)
		user = settings.tick_ns;
	check_for_aliasing(weights, reading, user + kernel);
	weights->user_ns_since_perf = reading->has_perf ? weights->user_ns_since_perf + user : 0;
	if (reading->has_perf &&
	    weights->user_ns_since_perf <= LATE_TICKS * (settings.tick_ns + settings.period_ns)) {
		/* A tick that hit the delivery of perf's signal is in that signal's period. */
		bool hit_delivery =
			reading->pc == weights->perf_pc &&
			reading->cpu_ns - weights->perf_handler_left_ns < BACK_TO_BACK_NS;

		return hit_delivery ? 0 : kernel;
	}
	if (user > LATE_TICKS * settings.tick_ns && !reading->in_profiler) {
		/* Where that time went is unknown, so it must not land here. */
		weights->accounted_ns += user + kernel - settings.tick_ns;
		return settings.tick_ns;
	}
	return user + kernel;
}

/* Stolen time, throttling and luck all part the samples from the clock.  Correct that gently. */
static int64_t correct_drift(const struct weight_state *weights, int64_t cpu_ns, int64_t weight,
			     int64_t most)
{
	int64_t behind = cpu_ns - weights->started_at_ns - weights->accounted_ns - weight;
	int64_t step = weight < most ? weight : most;

	if (behind > DRIFT_TICKS * settings.tick_ns)
		return weight + step;
	return behind < -DRIFT_TICKS * settings.tick_ns ? weight - step : weight;
}

uint32_t weight_weigh(struct weight_state *weights, const struct reading *reading)
{
	int64_t weight = reading->from_perf ? settings.period_ns : weigh_timer(weights, reading);

	weight = correct_drift(weights, reading->cpu_ns, weight,
			       reading->from_perf ? settings.period_ns : settings.tick_ns);
	weights->accounted_ns += weight;
	weights->explained_ns += weight;
	weights->credit_ns += weight;
	if (weights->credit_ns < settings.period_ns)
		return 0;

	int64_t samples = weights->credit_ns / settings.period_ns;

	weights->credit_ns %= settings.period_ns;
	return (uint32_t)samples;
}

void weight_discount_handler(struct weight_state *weights, const struct reading *reading,
			     int64_t left_ns)
{
	weights->credit_ns -= left_ns - reading->cpu_ns;
	if (reading->from_perf) {
		weights->user_ns_since_perf = 0;
		weights->perf_handler_left_ns = left_ns;
		weights->perf_pc = reading->pc;
	}
}
