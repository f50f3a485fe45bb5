#include "profil/sample/weight.h"

#include "base/os/clock.h"
#include "base/process/settings.h"
#include "profil/sample/thread_ages.h"

enum {
	/* A thread that is preempted between ticks can miss a few in a row, but rarely more. */
	MOST_MISSED_TICKS = 7,
	WIDE_GAP = 4,
	/* After this many, a gap between ticks no longer depends on when the thread woke. */
	TICKS_TO_SETTLE = 4,
	/* What a sleep is expected to cost beyond what ticks see of it, and the most. */
	USUAL_HIDDEN_US = 15,
	MOST_HIDDEN_US = 40,
	SLEEP_WINDOW = 256,
	TICKS_TO_MAKE_UP = 8,
	/* A context switch may hide this much from ticks on a slow host. */
	DEAREST_SWITCH_US = 100,
	/* This many of perf's periods and ticks without its signal mean that it has stopped. */
	PERF_SILENCE = 4,
	/* Of the time that ticks misjudge.  The second is above what delivering signals takes. */
	NOTICEABLE_PERCENT = 2,
	NOTICEABLE_KERNEL_PERCENT = 10,
};

#define BACK_TO_BACK_NS (20 * NS_PER_US)

static int64_t least(int64_t one, int64_t other)
{
	return one < other ? one : other;
}

static int64_t within(int64_t value, int64_t limit)
{
	return value < -limit ? -limit : least(value, limit);
}

void weight_start(struct weight_state *state, const struct reading *reading, uint64_t phase)
{
	*state = (struct weight_state){
		.last_tick = *reading,
		.started_at_ns = reading->cpu_ns,
		.perf_cpu_ns = reading->cpu_ns,
		/* A random phase keeps rounding fair to threads that live less than a period. */
		.timer_credit_ns = (int64_t)(phase % (uint64_t)settings.period_ns),
		.perf_credit_ns = (int64_t)((phase >> 32) % (uint64_t)settings.period_ns),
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

/* If a thread's wake-ups are tied to the tick, the ticks misjudge its CPU time in one direction. */
static void check_for_aliasing(struct weight_state *state, const struct reading *reading,
			       int64_t error_ns)
{
	struct tick_errors *errors = &state->errors;

	if (tick_errors_add_up(errors, reading->sleeps, least(error_ns, 8 * settings.tick_ns),
			       NOTICEABLE_PERCENT) &&
	    reading->sleeps - errors->switches_before > errors->ticks / 4)
		state->is_in_step = true;
}

/* A perf event does not cure that for kernel time.  MISSED is what the weights have left out. */
static void check_kernel_time(struct weight_state *state, const struct reading *reading,
			      int64_t missed)
{
	struct tick_errors *errors = &state->kernel_errors;
	int64_t switches = reading->sleeps + reading->preemptions;

	if (tick_errors_add_up(errors, switches, missed, NOTICEABLE_KERNEL_PERCENT) &&
	    (errors->sum_us < 0 ||
	     errors->sum_us > (switches - errors->switches_before) * DEAREST_SWITCH_US))
		state->misjudges_kernel_time = true;
}

/*
 * Periods of perf's that brought no signal have ended in the kernel.  Returns their time since the
 * last tick, of a stretch in which perf's signals left UNSIGNALLED.
 */
static int64_t kernel_time_by_perf(struct weight_state *state, const struct reading *reading,
				   int64_t unsignalled)
{
	int64_t unfinished_before = state->perf_unfinished_ns;

	state->perf_unfinished_ns =
		(reading->cpu_ns - state->perf_cpu_ns) % reading->perf_period_ns;
	return unsignalled - (state->perf_unfinished_ns - unfinished_before);
}

/*
 * Ticks say where that time went.  What they have been off by is made up over the next few, and
 * only from earlier stretches: a weight that followed its own stretch would favour long calls.
 */
static int64_t weigh_kernel_by_perf(struct weight_state *state, const struct reading *reading,
				    int64_t by_perf, int64_t kernel, int64_t *width)
{
	const int64_t period = reading->perf_period_ns, tick = settings.tick_ns;
	const int64_t span = TICKS_TO_MAKE_UP * (period > tick ? period : tick);
	int64_t since = least(reading->cpu_ns - state->kernel_hit_ns, span);
	int64_t ns = kernel ? kernel + state->kernel_owed_ns * (100 * since / span) / 100 : 0;

	if (ns < 0)
		ns = 0;

	int64_t owed = state->kernel_owed_ns + by_perf - ns;

	if (kernel)
		state->kernel_hit_ns = reading->cpu_ns;
	state->kernel_owed_ns = within(owed, span);
	state->sleep_costs.owed_ns = 0;
	state->perf_measures_kernel = true;
	check_kernel_time(state, reading, owed - least(owed, span));
	*width = kernel ? ns / kernel : 1;
	return ns;
}

/*
 * A tick that hits the kernel signals only when the call ends.  Returns for how long, at most, the
 * thread has run since the tick itself.
 */
static int64_t delay_of_signal(struct weight_state *state, const struct reading *reading,
			       int64_t kernel)
{
	const int64_t tick = settings.tick_ns;

	/* One that hits user code signals at once, which shows when ticks come. */
	if (kernel == 0)
		state->tick_phase_ns =
			reading->wall_ns % tick / LONGEST_DELIVERY_NS * LONGEST_DELIVERY_NS;
	return kernel ? (reading->wall_ns + tick - state->tick_phase_ns) % tick : 0;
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

/*
 * The CPU clock charges a thread for waking up, when a tick would still find the CPU idle.  So each
 * sleep has a cost that ticks misjudge, and the clock says by how much.  That cost is the kernel's,
 * so it goes to the next sleep or kernel tick of a thread that keeps sleeping, never to user code.
 * Returns what to add to KERNEL, for a stretch that RAN for MISSED more than its weights.
 */
static int64_t correct_for_sleeps(struct sleep_costs *costs, int64_t sleeps, int64_t ran,
				  int64_t missed, int64_t kernel)
{
	if (sleeps <= 0 || ran > NS_PER_SECOND) {
		costs->owed_ns = 0;
		return 0;
	}
	if (++costs->stretches == SLEEP_WINDOW)
		*costs = (struct sleep_costs){ costs->stretches / 2,  costs->sleeps / 2,
					       costs->ran_us / 2,     costs->missed_us / 2,
					       costs->granted_us / 2, costs->owed_ns };
	costs->sleeps += sleeps;
	costs->ran_us += ran / NS_PER_US;
	costs->missed_us += missed / NS_PER_US;

	/* All that was missed, drawn towards 0 while chance could explain it. */
	int64_t variance = costs->ran_us * (settings.tick_ns / NS_PER_US);
	int64_t doubt = variance / USUAL_HIDDEN_US / USUAL_HIDDEN_US / costs->sleeps;
	int64_t hidden = costs->missed_us * costs->sleeps / (costs->sleeps + doubt);
	int64_t granted = within(hidden - costs->granted_us, sleeps * MOST_HIDDEN_US);

	costs->granted_us += granted;
	costs->owed_ns += granted * NS_PER_US;
	if (kernel == 0)
		return 0;

	int64_t extra = costs->owed_ns > -kernel ? costs->owed_ns : -kernel;

	costs->owed_ns = within(costs->owed_ns - extra, TICKS_TO_SETTLE * settings.tick_ns);
	return extra;
}

/* Sets *WIDTH to how many ticks' worth of time this one observation stands for. */
static int64_t weigh_tick(struct weight_state *state, const struct reading *reading, int64_t *width)
{
	const struct reading *last = &state->last_tick;
	const int64_t tick = settings.tick_ns;
	int64_t ran = reading->cpu_ns - last->cpu_ns, sleeps = reading->sleeps - last->sleeps;
	int64_t all = whole_ticks(reading->ticks_ns - last->ticks_ns);
	int64_t user = all ? whole_ticks(reading->user_ticks_ns - last->user_ticks_ns) : tick;
	int64_t kernel = all > user ? all - user : 0;
	/* A long system call takes many ticks, and one signal at its end. */
	int64_t seen = user + kernel, by_perf = state->perf_ns_since_tick, ns;
	int64_t ran_since_tick = ran + state->signal_delay_ns;

	check_for_aliasing(state, reading, ran - seen);
	if (sleeps || !state->has_had_tick)
		state->awake_since_ns = reading->cpu_ns;
	state->last_tick = *reading;
	state->has_had_tick = true;
	state->perf_ns_since_tick = 0;
	state->perf_measures_kernel = false;
	state->signal_delay_ns = delay_of_signal(state, reading, kernel);

	/* Ticks that hit more often than chance would must not make more time than there was. */
	int64_t affordable = spend(&state->timer_unspent_ns, ran, seen, TICKS_TO_SETTLE * tick);

	if (reading->is_user_time_only)
		kernel = 0;
	if (perf_sees_user_time(state, reading, user)) {
		int64_t in_kernel = kernel_time_by_perf(state, reading, ran - by_perf);
		/* A shorter period can end in the kernel because the last signal is still under
		 * way. */
		bool is_telling = reading->perf_period_ns > LONGEST_DELIVERY_NS &&
				  !reading->is_user_time_only;

		seen = kernel = hit_perf_delivery(state, reading) ? 0 : kernel;
		if (is_telling && sleeps == 0)
			return weigh_kernel_by_perf(state, reading, in_kernel, kernel, width);
		if (is_telling)
			check_kernel_time(state, reading, in_kernel - kernel);
	} else if (reading->is_user_time_only || (user > tick && !reading->in_profiler)) {
		/* A tick in user code signals at once.  Several mean that it was blocked, anywhere.
		 */
		return tick;
	} else if (reading->cpu_ns - state->awake_since_ns > TICKS_TO_SETTLE * tick) {
		/* From tick to tick, or a long call would take the time of what follows it. */
		state->signal_delay_ns = least(state->signal_delay_ns,
					       ran_since_tick > seen ? ran_since_tick - seen : 0);
		ns = least(ran_since_tick - state->signal_delay_ns,
			   seen + MOST_MISSED_TICKS * tick);
		/* Gaps that vary a little add less error than their exact sum takes away. */
		*width = ns / seen < WIDE_GAP ? 1 : ns / seen;
		return ns;
	} else if (reading->age_factor != AGE_FACTOR_ONE) {
		ns = seen * reading->age_factor / AGE_FACTOR_ONE;
		*width = ns / seen;
		return ns;
	}
	ns = state->is_in_step ? least(seen, affordable) : seen;
	kernel = reading->in_profiler ? 0 : least(kernel, ns);
	ns += correct_for_sleeps(&state->sleep_costs, sleeps, ran, ran - ns - by_perf, kernel);
	*width = seen ? ns / seen : 1;
	return ns;
}

/* Signals that were queued, or periods that the host stole, stand for no CPU time. */
static int64_t weigh_perf(struct weight_state *state, const struct reading *reading)
{
	const int64_t period = reading->perf_period_ns, previous = state->perf_period_ns;
	int64_t ran = reading->cpu_ns - state->perf_cpu_ns;
	/* A new event cuts the old one's last period short.  Whole ones ended in the kernel. */
	int64_t cut_short =
		previous && previous != period && ran > period ? (ran - period) % previous : 0;
	int64_t ns = spend(&state->perf_unspent_ns, ran, period + cut_short, period);

	state->perf_period_ns = period;
	state->perf_cpu_ns = reading->cpu_ns;
	state->perf_ns_since_tick += ns;
	return ns;
}

static int64_t samples_in_a_tick(void)
{
	int64_t samples = (settings.tick_ns + settings.period_ns / 2) / settings.period_ns;

	return samples > 1 ? samples : 1;
}

static int64_t *credit_of(struct weight_state *state, const struct reading *reading)
{
	return reading->from_perf ? &state->perf_credit_ns : &state->timer_credit_ns;
}

struct weight weight_of_signal(struct weight_state *state, const struct reading *reading)
{
	const int64_t period = settings.period_ns;
	int64_t width = 1;
	int64_t ns = reading->from_perf ? weigh_perf(state, reading)
					: weigh_tick(state, reading, &width);
	/* With perf, the stride is in its period, and ticks are too few to matter. */
	int64_t grain = (reading->from_perf ? 1 : samples_in_a_tick()) *
			(reading->from_perf || !reading->perf_period_ns ? reading->stride : 1);
	int64_t due = reading->perf_period_ns || reading->stride == 1 ? period : grain * period;
	int64_t *credit = credit_of(state, reading);

	state->explained_ns += ns;
	*credit += ns;
	if (ns == 0 || *credit < due)
		return (struct weight){ 0, 1 };

	int64_t samples = *credit / period;

	*credit %= period;
	if (reading->from_perf)
		width = samples / grain;
	return (struct weight){ (uint32_t)samples, (uint32_t)(width > 1 ? width * grain : grain) };
}

bool weight_is_owed_for_sleeps(const struct weight_state *state)
{
	return state->sleep_costs.owed_ns >= settings.period_ns;
}

struct weight weight_of_sleep(struct weight_state *state)
{
	const int64_t period = settings.period_ns;
	int64_t samples =
		weight_is_owed_for_sleeps(state) ? state->sleep_costs.owed_ns / period : 0;

	state->sleep_costs.owed_ns -= samples * period;
	state->explained_ns += samples * period;
	return (struct weight){ (uint32_t)samples, (uint32_t)samples_in_a_tick() };
}

void weight_discount_handler(struct weight_state *state, const struct reading *reading,
			     int64_t left_ns)
{
	/* It is nearly all system calls, in which perf's periods end unseen. */
	if (!reading->from_perf && state->perf_measures_kernel)
		state->kernel_owed_ns -= left_ns - reading->cpu_ns;
	else
		*credit_of(state, reading) -= left_ns - reading->cpu_ns;
	if (reading->from_perf) {
		state->user_ns_since_perf = 0;
		state->perf_handler_left_ns = left_ns;
		state->perf_pc = reading->pc;
	}
}
