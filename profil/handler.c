#include "profil/handler.h"

#include "base/os/clock.h"
#include "base/os/valgrind.h"
#include "base/process/features.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/process/thread_stacks.h"
#include "base/util/bounds.h"
#include "format/control.h"
#include "profil/collect/round.h"
#include "profil/collect/samples.h"
#include "profil/sample/cpu_mode.h"
#include "profil/sample/perf_source.h"
#include "profil/sample/ring.h"
#include "profil/sample/ticks.h"
#include "profil/sample/timer_source.h"

/* A tick that hit the handler brings its signal this soon after the handler's end. */
enum { BACK_TO_BACK_NS = 10000 };

enum { SIGNALS_PER_USAGE = 16 };

_Static_assert((int)CONTROL_SIGNAL == SAMPLE_SIGNAL, "gmon ctl sends it");

THREAD_LOCAL volatile unsigned handler_samples_taken;

static THREAD_LOCAL unsigned holds; /* a bit for each, which says whether it blocked the signal */
static void (*glibc_handler)(int, siginfo_t *, void *);

struct interruption {
	struct thread *thread;
	ucontext_t *context;
	bool from_perf;
	int64_t cpu_ns, wall_ns; /* on entry */
	int64_t period_ns;	 /* of the thread's event; 0 if it has none */
	enum cpu_mode mode;
};

static void note_errors(struct thread *thread, struct stretch stretch, struct tick_weight weight)
{
	struct misjudged *misjudged = &thread->sampling->misjudged;

	misjudged->all_ns += stretch.cpu_ns;
	if (weight_is_blocked(stretch)) {
		misjudged->blocked_ns += weight.missed_ns;
		return;
	}

	int64_t by_errors = skew_test_errors(&thread->sampling->errors, stretch, weight);
	/* A thread made by clone() may have no TLS of its own. */
	int64_t by_phases = thread->slot->adopted ? 0 : skew_test_phases(&skew_own_phases, stretch);

	if (stretch.has_event) {
		misjudged->kernel_ns += by_errors;
	} else {
		misjudged->skewed_ns += by_errors + by_phases;
		misjudged->unexplained_ns += stretch.cpu_ns - weight.ns;
	}
}

static enum cpu_mode find_mode(const struct interruption *interruption, struct stretch *stretch,
			       struct peek *peek)
{
	struct kernel_entry entry = { 0 };

	if (stretch->kernel_ns || stretch->is_measured)
		entry = (struct kernel_entry){ frame_is_in_system_call(peek, interruption->context),
					       frame_may_be_in_fault(interruption->context) };
	return cpu_mode_of_tick(stretch, entry,
				&interruption->thread->sampling->unsampled_kernel_ns);
}

static int64_t weigh_tick(struct interruption *interruption, struct unwind *unwind)
{
	struct thread *thread = interruption->thread;
	const int64_t cpu_ns = interruption->cpu_ns;
	struct sampling *sampling = thread->sampling;
	struct stretch stretch = ticks_read(&sampling->last_tick, cpu_ns, interruption->wall_ns,
					    &unwind->view.peek, unwind->address);
	const int64_t tick = settings.tick_ns;
	bool has_event = interruption->period_ns;

	if (atomic_exchange(&sampling->timer.was_restarted, false) ||
	    sampling->timer.is_user_time_only) {
		/* The clocks have moved by time that the timer was not there to see. */
		stretch = (struct stretch){ .cpu_ns = tick, .user_ns = tick };
		sampling->weights.by_event_ns = has_event ? tick : 0;
	}
	/* That time is counted as the profiler's already. */
	if (has_event && cpu_ns - sampling->handler_left_ns < BACK_TO_BACK_NS)
		stretch.kernel_ns = 0;
	stretch.has_event = has_event;
	if (features_want.cpu_modes)
		interruption->mode = find_mode(interruption, &stretch, &unwind->view.peek);
	stretch.ends_in_profiler = (stretch.kernel_ns || stretch.user_ns > tick) &&
				   trace_is_profiler(&unwind->view.peek, unwind->address);
	stretch.age_factor =
		sampling->began_at_birth
			? thread_ages_note_hit(&sampling->ages_hit,
					       sampling_age(sampling, sampling->last_tick.cpu_ns))
			: AGE_FACTOR_ONE;
	sampling->perf.user_ticks += has_event && stretch.user_ns;

	struct tick_weight weight = weight_of_tick(&sampling->weights, stretch, cpu_ns);

	note_errors(thread, stretch, weight);
	return weight.ns;
}

static void leave_in_ring(const struct interruption *interruption, struct unwind *unwind,
			  struct weight weight)
{
	struct thread *thread = interruption->thread;
	struct trace trace;

	trace_take(&trace, unwind, thread->paused);
	trace.taken_at = interruption->wall_ns;
	/* A thread whose kernel time goes unsampled must not seem to have none. */
	trace.mode = features_want.cpu_modes && !thread->sampling->timer.is_user_time_only
			     ? interruption->mode
			     : MODE_UNKNOWN;
	/* If the sampler has fallen behind, do its work rather than lose a sample. */
	if (!ring_put(thread->sampling, &trace, weight)) {
		lock_acquire();
		samples_collect_thread(thread);
		lock_release();
		ring_put(thread->sampling, &trace, weight);
	}
	thread->slot->has_samples = true;
}

/* Returns the part of this signal's time that went into delivering the event's interrupts. */
static int64_t sample_if_due(struct interruption *interruption)
{
	struct thread *thread = interruption->thread;
	struct sampling *sampling = thread->sampling;
	const int64_t period = interruption->period_ns, stride = sampling->rate_cap.stride;
	bool from_perf = interruption->from_perf;
	struct unwind unwind;

	unwind_start_at_signal(&unwind, interruption->context);

	int64_t ns = from_perf ? weight_of_period(&sampling->weights, period, interruption->cpu_ns)
			       : weigh_tick(interruption, &unwind);
	int64_t delivery = period ? ns * least(perf_source_delivery_ns(), period) / period : 0;
	int64_t usual = from_perf ? settings.period_ns : most(settings.period_ns, settings.tick_ns);
	/* An event has the stride in its period if that fits, and the ticks beside it are few. */
	bool is_thinned = from_perf ? stride * usual > LONGEST_PERIOD_TICKS * settings.tick_ns
				    : !period && stride > 1;
	struct weight weight = weight_in_samples(
		from_perf ? &sampling->perf_credit_ns : &sampling->timer_credit_ns, ns - delivery,
		is_thinned ? stride * usual : settings.period_ns,
		from_perf || !period ? stride * usual : usual);

	if (weight.samples)
		leave_in_ring(interruption, &unwind, weight);
	return delivery;
}

static void take_sample(void *argument)
{
	struct interruption *interruption = argument;
	struct thread *thread = interruption->thread;
	struct sampling *sampling = thread->sampling;
	int64_t entered = clock_read_thread(0, THREAD_CPU), delivery = 0;
	bool from_perf = interruption->from_perf, is_paused = timer_source_is_slow();
	bool was_cut = sampling->rate_cap.was_cut;

	interruption->cpu_ns = entered;
	interruption->wall_ns = clock_now();
	/* An event signals before its ring is published. */
	if (from_perf || sampling->perf.ring || sampling->weights.by_event_ns)
		interruption->period_ns = sampling->perf.period_ns;
	valgrind_hush(true);
	if (!is_paused)
		delivery = sample_if_due(interruption);
	/* A thread that will not announce its end has only this to be remembered by. */
	if (features_want.usage && thread->watched && sampling->signals++ % SIGNALS_PER_USAGE == 0)
		usage_update_own(&thread->latest);
	thread->latest.cpu_ns = entered;
	thread->latest.read_at = interruption->wall_ns;
	if (from_perf && !is_paused)
		rate_cap_note_delivery(&sampling->rate_cap, perf_source_delivery_ns());

	bool has_new_event = from_perf && perf_source_note_signal(thread, entered);
	bool made_round = round_run_if_no_sampler(interruption->wall_ns);
	int64_t left = clock_read_thread(0, THREAD_CPU), spent = left - entered;

	valgrind_hush(false);
	/* Paused time is taken from the CPU clock when the thread's slices are cut. */
	if (is_paused) {
		sampling->timer.was_restarted = true;
		return;
	}
	samples_add_profiler_time(spent + delivery);
	*(sampling->perf.ring ? &sampling->perf_credit_ns : &sampling->timer_credit_ns) -= spent;
	sampling->handler_left_ns = left;
	if (!from_perf)
		sampling->timer_signals_ns += left - sampling->last_tick.cpu_ns;
	/* Fewer samples would not make rounds or a new perf event any cheaper. */
	rate_cap_note_cost(&sampling->rate_cap,
			   delivery + (made_round || has_new_event ? 0 : spent), left);
	if (sampling->rate_cap.was_cut && !was_cut)
		losses_add(LOSS_RATE_CUT, 1);
}

static void take_requests(void *unused)
{
	int64_t began = clock_read_thread(0, THREAD_CPU);

	(void)unused;
	valgrind_hush(true);
	FEATURES_CALL(between_rounds, REQUEST_COMES);
	valgrind_hush(false);
	samples_add_profiler_time(clock_read_thread(0, THREAD_CPU) - began);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	struct interruption interruption = { .context = context, .mode = MODE_USER };
	void (*take)(void *) = take_sample;

	if (info->si_code == SI_TIMER) {
		interruption.thread = info->si_value.sival_ptr;
	} else if (info->si_code == POLL_IN) {
		interruption.thread = threads_find_caller();
		interruption.from_perf = true;
	} else if (info->si_code == SI_QUEUE && info->si_errno == CONTROL_WAKE_UP) {
		interruption.thread = process_is_profiled() ? thread_self : NULL;
		take = take_requests;
	} else if (glibc_handler) {
		glibc_handler(signal, info, context);
	}
	if (!interruption.thread)
		return;
	/* A thread made by clone() may have no TLS of its own. */
	if (!interruption.thread->slot->adopted)
		handler_samples_taken++;

	stack_t ours = thread_stacks_signal_stack(interruption.thread);

	/* An adopted thread has no signal stack yet.  Returning from here installs this one. */
	if (interruption.context->uc_stack.ss_size == 0) {
		*thread_stacks_replaced(interruption.thread) = (stack_t){ .ss_flags = SS_DISABLE };
		interruption.context->uc_stack = ours;
	}
	if ((uintptr_t)context - (uintptr_t)ours.ss_sp < ours.ss_size)
		take(&interruption);
	else
		cpu_call_on_stack(take, &interruption, thread_stacks_work_top(interruption.thread));
}

void handler_hold_signal(void)
{
	signal_mask own = mask_of(SAMPLE_SIGNAL), previous = own;

	SYS(rt_sigprocmask, SIG_BLOCK, &own, &previous, sizeof own);
	holds = holds << 1 | !(previous & own);
}

/* The ticks that hit the call signal here, and their time is the caller's. */
TRACE_AS_CALLER void handler_release_signal(void)
{
	signal_mask own = mask_of(SAMPLE_SIGNAL);
	bool was_held = holds & 1;

	/* A frame pointer, since a static program may have no index of its unwind tables. */
	__asm__ volatile("" : : "r"(__builtin_frame_address(0)));
	holds >>= 1;
	if (was_held &&
	    sys_action_allows(SYS_ACTION(rt_sigprocmask, SIG_UNBLOCK, &own, 0, sizeof own)))
		SYS_FOR_PROGRAM(rt_sigprocmask, SIG_UNBLOCK, &own, NULL, sizeof own);
}

bool handler_is_anothers(void)
{
	struct kernel_action action = { 0 };

	SYS(rt_sigaction, SAMPLE_SIGNAL, NULL, &action, sizeof action.mask);
	/* glibc's own blocks nothing. */
	return action.handler != on_signal && action.flags & SA_SIGINFO &&
	       action.mask & mask_of(SIGTERM);
}

bool handler_is_allowed(void)
{
	return sys_action_allows(SYS_ACTION(rt_sigreturn, 0)) &&
	       sys_action_allows(
		       SYS_ACTION(rt_sigprocmask, SIG_SETMASK, 0, 0, sizeof(signal_mask))) &&
	       sys_action_allows(SYS_ACTION(clock_gettime, clock_of_thread(0, THREAD_CPU)));
}

void handler_install(void)
{
	struct kernel_action action = { 0 };

	SYS(rt_sigaction, SAMPLE_SIGNAL, NULL, &action, sizeof action.mask);
	if (action.handler == on_signal)
		return;
	if (action.flags & SA_SIGINFO && (uintptr_t)action.handler > (uintptr_t)SIG_IGN)
		glibc_handler = action.handler;
	if (!(action.flags & KERNEL_SA_RESTORER))
		action.restorer = cpu_signal_return;
	action.handler = on_signal;
	action.flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER;
	action.mask = MASK_ALL;
	SYS(rt_sigaction, SAMPLE_SIGNAL, &action, NULL, sizeof action.mask);
}
