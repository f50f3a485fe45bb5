#include "profil/sample/timer_source.h"

#include <signal.h>

#include "base/os/clock.h"
#include "base/process/losses.h"
#include "profil/sample/thread_state.h"

void timer_source_start(struct thread *thread)
{
	/* Always due, so that the very next tick fires it, even in a thread that lives for less. */
	static const struct itimerspec always_due = { .it_interval.tv_nsec = 1,
						      .it_value.tv_nsec = 1 };
	struct sampling *sampling = thread->sampling;
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SAMPLE_SIGNAL,
				  .sigev_value.sival_ptr = thread,
				  ._sigev_un._tid = thread->tid };
	long result = SYS(timer_create, clock_of_thread(thread->tid, THREAD_CPU), &event,
			  &sampling->timer);

	sampling->has_timer = result == 0;
	if (sampling->has_timer)
		result = SYS(timer_settime, sampling->timer, 0, &always_due, NULL);
	/* An adopted thread may have ended meanwhile, which is no loss. */
	if (result < 0 && clock_read_thread(thread->tid, THREAD_CPU))
		losses_add_failure(LOSS_THREAD_TIMER, (int)result);
}

void timer_source_stop(struct thread *thread)
{
	if (thread->sampling->has_timer)
		SYS(timer_delete, thread->sampling->timer);
	thread->sampling->has_timer = false;
}
