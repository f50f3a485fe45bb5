#include "profil/sample/timer_source.h"

#include <signal.h>

#include "base/os/clock.h"
#include "base/process/budgets.h"
#include "base/process/losses.h"
#include "base/process/settings.h"
#include "profil/sample/thread_state.h"

static atomic_size_t waiting_threads;
static atomic_bool all_avoid_kernel;

static void set_waiting(struct thread *thread, bool is_waiting)
{
	struct timer_state *timer = &thread->sampling->timer;

	if (is_waiting && !timer->is_waiting)
		timer->cpu_at_last_look = clock_read_thread(thread->tid, THREAD_CPU);
	waiting_threads += (size_t)is_waiting - timer->is_waiting;
	timer->is_waiting = is_waiting;
}

static void leave_out_kernel(struct timer_state *timer)
{
	if (!timer->is_user_time_only && settings.kernel_time != KERNEL_TIME_NEVER)
		losses_add(LOSS_KERNEL_TIME, 1);
	timer->is_user_time_only = true;
}

static long create(struct thread *thread)
{
	/* Always due, so that the very next tick fires it, even in a thread that lives for less. */
	static const struct itimerspec always_due = { .it_interval.tv_nsec = 1,
						      .it_value.tv_nsec = 1 };
	struct timer_state *timer = &thread->sampling->timer;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SAMPLE_SIGNAL,
				  .sigev_value.sival_ptr = thread,
				  ._sigev_un._tid = thread->tid };
	enum thread_clock clock = timer->is_user_time_only ? THREAD_USER_TICKS : THREAD_CPU;
	long result = SYS(timer_create, clock_of_thread(thread->tid, clock), &event, &timer->id);

	if (result == 0 && (result = SYS(timer_settime, timer->id, 0, &always_due, NULL)) < 0)
		SYS(timer_delete, timer->id);
	return result;
}

void timer_source_start(struct thread *thread)
{
	struct timer_state *timer = &thread->sampling->timer;

	if (all_avoid_kernel || settings.kernel_time == KERNEL_TIME_NEVER)
		leave_out_kernel(timer);
	set_waiting(thread, !budgets_take_timer());
	if (timer->is_waiting)
		return;

	long result = create(thread);

	timer->is_running = result == 0;
	if (result == 0)
		return;
	budgets_return_timer();
	/* An adopted thread may have ended meanwhile, which is no loss. */
	if (clock_read_thread(thread->tid, THREAD_CPU))
		losses_add_failure(LOSS_THREAD_TIMER, (int)result);
}

void timer_source_stop(struct thread *thread)
{
	struct timer_state *timer = &thread->sampling->timer;

	set_waiting(thread, false);
	if (!timer->is_running)
		return;
	SYS(timer_delete, timer->id);
	budgets_return_timer();
	timer->is_running = false;
}

void timer_source_give_up(struct thread *thread)
{
	timer_source_stop(thread);
	set_waiting(thread, true);
}

size_t timer_source_waiting(void)
{
	return waiting_threads;
}

bool timer_source_count_if_missed(struct thread *thread, int64_t cpu_ns)
{
	struct timer_state *timer = &thread->sampling->timer;

	if (!timer->is_waiting || cpu_ns - timer->cpu_at_last_look < settings.tick_ns)
		return false;
	if (!timer->was_counted)
		losses_add(LOSS_THREAD_TIMER, 1);
	timer->was_counted = true;
	return true;
}

void timer_source_avoid_kernel(struct thread *thread)
{
	if (settings.kernel_time != KERNEL_TIME_IF_HARMLESS)
		return;
	if (!thread) {
		all_avoid_kernel = true;
		return;
	}
	leave_out_kernel(&thread->sampling->timer);
	if (thread->sampling->timer.is_running) {
		timer_source_stop(thread);
		timer_source_start(thread);
	}
}

void timer_source_start_in_child(void)
{
	waiting_threads = 0;
}
