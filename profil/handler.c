#include "profil/handler.h"

#include <sys/resource.h>

#include "base/os/clock.h"
#include "base/os/valgrind.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/settings.h"
#include "base/process/thread_stacks.h"
#include "base/util/random.h"
#include "profil/collect/round.h"
#include "profil/collect/samples.h"
#include "profil/sample/perf_source.h"
#include "profil/sample/ring.h"
#include "profil/sample/timer_source.h"
#include "profil/sample/weight.h"

enum { KERNEL_SA_RESTORER = 0x04000000 };

/* libc's sigaction() refuses this signal, and the kernel's structure is not libc's. */
struct kernel_action {
	void (*handler)(int, siginfo_t *, void *);
	unsigned long flags;
	void (*restorer)(void);
	signal_mask mask;
};

static void (*glibc_handler)(int, siginfo_t *, void *);

struct interruption {
	struct thread *thread;
	ucontext_t *context;
	bool from_perf;
};

static void leave_in_ring(struct thread *thread, const struct trace *trace, uint32_t samples)
{
	/* If the sampler has fallen behind, do its work rather than lose a sample. */
	if (!ring_put(thread->sampling, trace, samples)) {
		lock_acquire();
		samples_collect_thread(thread);
		lock_release();
		ring_put(thread->sampling, trace, samples);
	}
	thread->slot->has_samples = true;
}

static void read_tick_clocks(struct reading *reading, pid_t tid)
{
	reading->user_ticks_ns = clock_read_thread(tid, THREAD_USER_TICKS);
	reading->ticks_ns = clock_read_thread(tid, THREAD_TICKS);
}

static void read_for_timer(struct reading *reading)
{
	struct rusage usage = { 0 };

	read_tick_clocks(reading, 0);
	SYS(getrusage, RUSAGE_THREAD, &usage);
	reading->sleeps = usage.ru_nvcsw;
}

static void take_sample(void *argument)
{
	const struct interruption *interruption = argument;
	struct thread *thread = interruption->thread;
	struct weight_state *weights = &thread->sampling->weights;
	struct reading reading = { .cpu_ns = clock_read_thread(0, THREAD_CPU),
				   .from_perf = interruption->from_perf,
				   .has_perf = thread->sampling->perf_ring,
				   .pc = frame_pc(interruption->context) };
	struct unwind unwind;
	struct trace trace;

	valgrind_hush(true);
	unwind_start_at_signal(&unwind, interruption->context);
	reading.in_profiler = trace_is_profiler(&unwind.view.peek, reading.pc);
	if (reading.from_perf)
		perf_source_note_signal(thread);
	else
		read_for_timer(&reading);

	uint32_t samples = weight_weigh(weights, &reading);

	if (samples) {
		trace_take(&trace, &unwind, thread->paused);
		trace.taken_at = settings.sched ? clock_now() : 0;
		leave_in_ring(thread, &trace, samples);
	}
	/* A thread that will not announce its end has only this to be remembered by. */
	if (settings.detail && thread->watched && !reading.from_perf)
		usage_update_own(&thread->latest);
	thread->latest.cpu_ns = reading.cpu_ns;
	thread->sampling->last_signal_cpu_ns = reading.cpu_ns;
	thread->sampling->last_signal_sleeps = reading.sleeps;
	round_run_if_no_sampler();
	valgrind_hush(false);

	int64_t left = clock_read_thread(0, THREAD_CPU);

	weight_discount_handler(weights, &reading, left);
	samples_add_profiler_time(left - reading.cpu_ns);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	struct interruption interruption = { .context = context };

	if (info->si_code == SI_TIMER) {
		interruption.thread = info->si_value.sival_ptr;
	} else if (info->si_code == POLL_IN || info->si_code == POLL_HUP) {
		interruption.thread = thread_self;
		interruption.from_perf = true;
	} else if (glibc_handler) {
		glibc_handler(signal, info, context);
	}
	if (!interruption.thread)
		return;

	stack_t ours = thread_stacks_signal_stack(interruption.thread);

	/* An adopted thread has no signal stack yet.  Returning from here installs this one. */
	if (interruption.context->uc_stack.ss_size == 0)
		interruption.context->uc_stack = ours;
	if ((uintptr_t)context - (uintptr_t)ours.ss_sp < ours.ss_size)
		take_sample(&interruption);
	else
		cpu_call_on_stack(take_sample, &interruption,
				  thread_stacks_work_top(interruption.thread));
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

void handler_begin_thread(struct thread *thread, bool is_caller)
{
	struct sampling *sampling = thread->sampling;

	if (!sampling->has_begun) {
		struct reading reading = { .cpu_ns = thread->first.cpu_ns };

		if (reading.cpu_ns)
			read_tick_clocks(&reading, thread->tid);
		weight_start(&sampling->weights, &reading, random_next());
		sampling->last_signal_cpu_ns = reading.cpu_ns;
		sampling->has_begun = true;
		timer_source_start(thread);
	}
	if (settings.use_perf && is_caller)
		perf_source_start(thread);
}

void handler_end_thread(struct thread *thread)
{
	timer_source_stop(thread);
	perf_source_stop(thread);
}

void handler_count_if_missed(struct thread *thread)
{
	const int64_t plenty = 60 * settings.tick_ns;
	struct sampling *sampling = thread->sampling;
	int64_t used = thread->latest.cpu_ns - sampling->weights.started_at_ns;

	if (sampling->has_timer && !sampling->was_missed && used > plenty &&
	    sampling->weights.explained_ns < used / 2) {
		sampling->was_missed = true;
		losses_add(LOSS_THREAD_UNSEEN, 1);
	}
}
