#include "profil/sample/weight.h"

#include "base/os/clock.h"
#include "base/process/settings.h"

enum {
	/* A thread that is preempted between ticks can miss a few in a row, but rarely more. */
	MOST_MISSED_TICKS = 3,
	/* This many of perf's periods and ticks without its signal mean that it has stopped. */
	PERF_SILENCE = 4,
	/* The test for a thread in step with the tick looks at this many, and asks for 4 sigma. */
	WINDOW_TICKS = 512,
	SIGMAS_SQUARED = 16,
};

#define BACK_TO_BACK_NS (20 * NS_PER_US)

static int64_t least(int64_t one, int64_t other)
{
	return one < other ? one : other;
}

void weight_start(struct weight_state *state, const struct reading *reading, uint64_t phase)
{
	*state = (struct weight_state){
		.last_tick = *reading,
		.started_at_ns = reading->cpu_ns,
		.perf_cpu_ns = reading->cpu_ns,
		/* A random phase keeps rounding fair to threads that live less than a period. */
		.credit_ns = (int64_t)(phase % (uint64_t)settings.period_ns),
		.perf_unspent_ns = 2 * settings.period_ns,
	};
}

void weight_skip_ticks(struct weight_state *state, const struct reading *reading)
{
	state->last_tick = *reading;
	state->has_had_tick = false;
}

/* Add RAN to *UNSPENT, and take up to WANTED from it.  It keeps no more than KEPT for later. */
static int64_t spend(int64_t *unspent, int64_t ran, int64_t wanted, int64_t kept)
{
	int64_t spent = least(wanted, *unspent + ran);

	*unspent = least(*unspent + ran - spent, kept);
	return spent;
}

/* How far a clock that only ticks advance has moved, in whole ticks' worth. */
static int64_t whole_ticks(int64_t moved)
{
	return moved > 0 ? (moved + settings.tick_ns / 2) / settings.tick_ns * settings.tick_ns : 0;
}

/*
 * If a thread's wake-ups are tied to the tick, the ticks misjudge its CPU time in one direction.
 * By chance their errors would cancel, and the sum would stay within a few standard deviations.
 */
static void check_for_aliasing(struct weight_state *state, const struct reading *reading,
			       int64_t error_ns)
{
	struct tick_errors *errors = &state->errors;
	int64_t error = least(error_ns, 8 * settings.tick_ns) / NS_PER_US;

	if (errors->ticks % WINDOW_TICKS == 0 || error_ns < -NS_PER_SECOND) {
		*errors = (struct tick_errors){ reading->sleeps, .ticks = 1 };
		return;
	}
	errors->ticks++;
	errors->sum += error;
	errors->squares += error * error;

	int64_t noticeable = errors->ticks * settings.tick_ns / NS_PER_US / 50;

	if (errors->sum * errors->sum > SIGMAS_SQUARED * errors->squares &&
	    errors->sum * errors->sum > noticeable * noticeable &&
	    reading->sleeps - errors->sleeps_before > errors->ticks / 4)
		state->is_in_step = true;
}

static bool perf_sees_user_time(struct weight_state *state, const struct reading *reading,
				int64_t user)
{
	state->user_ns_since_perf = reading->perf_period_ns ? state->user_ns_since_perf + user : 0;
	return reading->perf_period_ns &&
	       state->user_ns_since_perf <=
		       PERF_SILENCE * (settings.tick_ns + reading->perf_period_ns);
}

/* A tick that hit the delivery of perf's signal is in that signal's period already. */
static bool hit_perf_delivery(const struct weight_state *state, const struct reading *reading)
{
	return reading->pc == state->perf_pc &&
	       reading->cpu_ns - state->perf_handler_left_ns < BACK_TO_BACK_NS;
}

static int64_t weigh_tick(struct weight_state *state, const struct reading *reading)
{
	const struct reading *last = &state->last_tick;
	const int64_t tick = settings.tick_ns;
	int64_t ran = reading->cpu_ns - last->cpu_ns;
	int64_t all = whole_ticks(reading->ticks_ns - last->ticks_ns);
	int64_t user = all ? whole_ticks(reading->user_ticks_ns - last->user_ticks_ns) : tick;
	int64_t kernel = all > user ? all - user : 0;
	bool was_always_runnable = state->has_had_tick && reading->sleeps == last->sleeps;
	/* A long system call takes many ticks, and one signal at its end. */
	int64_t seen = user + kernel;

	check_for_aliasing(state, reading, ran - seen);
	state->last_tick = *reading;
	state->has_had_tick = true;

	/* Ticks that hit more often than chance would must not make more time than there was. */
	int64_t affordable = spend(&state->timer_unspent_ns, ran, seen, MOST_MISSED_TICKS * tick);

	if (reading->is_user_time_only)
		kernel = 0;
	if (perf_sees_user_time(state, reading, user))
		return hit_perf_delivery(state, reading) ? 0
		       : state->is_in_step		 ? least(kernel, affordable)
							 : kernel;
	/* A tick in user code signals at once.  Several mean that the signal was blocked, anywhere.
	 */
	if (reading->is_user_time_only || (user > tick && !reading->in_profiler))
		return tick;
	if (was_always_runnable && ran <= seen + MOST_MISSED_TICKS * tick)
		return ran;
	return state->is_in_step ? affordable : seen;
}

/* Signals that were queued, or periods that the host stole, stand for no CPU time. */
static int64_t weigh_perf(struct weight_state *state, const struct reading *reading)
{
	int64_t ran = reading->cpu_ns - state->perf_cpu_ns;

	state->perf_cpu_ns = reading->cpu_ns;
	return spend(&state->perf_unspent_ns, ran, reading->perf_period_ns,
		     reading->perf_period_ns);
}

struct weight weight_of_signal(struct weight_state *state, const struct reading *reading)
{
	const int64_t period = settings.period_ns;
	int64_t ns = reading->from_perf ? weigh_perf(state, reading) : weigh_tick(state, reading);
	int64_t ticks_grain = reading->from_perf ? 1 : (settings.tick_ns + period / 2) / period;
	/* With perf, the stride is in its period, and ticks are too few to matter. */
	int64_t grain = (ticks_grain > 1 ? ticks_grain : 1) *
			(reading->from_perf || !reading->perf_period_ns ? reading->stride : 1);
	int64_t due = reading->perf_period_ns || reading->stride == 1 ? period : grain * period;

	state->explained_ns += ns;
	state->credit_ns += ns;
	if (ns == 0 || state->credit_ns < due)
		return (struct weight){ 0, 1 };

	int64_t samples = state->credit_ns / period;

	state->credit_ns %= period;
	return (struct weight){ (uint32_t)samples, (uint32_t)grain };
}

void weight_discount_handler(struct weight_state *state, const struct reading *reading,
			     int64_t left_ns)
{
	state->credit_ns -= left_ns - reading->cpu_ns;
	if (reading->from_perf) {
		state->user_ns_since_perf = 0;
		state->perf_handler_left_ns = left_ns;
		state->perf_pc = reading->pc;
	}
}
