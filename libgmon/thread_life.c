#include "libgmon/thread_life.h"

#include <threads.h>

#include "base/os/link.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/threads.h"
#include "profil/sampler.h"
#include "profil/sched/sched_log.h"

static pthread_key_t exit_key;
static bool has_exit_key;

/* Threads that will announce their end, and calls that are starting the sampler. */
static atomic_long keepers;

static void drop_keeper(void)
{
	if (--keepers == 0)
		sampler_stop(INT64_MAX);
}

static void on_thread_exit(void *unused)
{
	(void)unused;
	if (!process_is_profiled())
		return;
	if (thread_self) {
		signal_mask previous = mask_set(MASK_ALL);

		threads_update_usage(thread_self);
		lock_acquire();
		threads_announce_exit(thread_self);
		sched_log_collect_thread(thread_self);
		lock_leave(previous);
	}
	drop_keeper();
}

static bool hook_exit(void)
{
	return has_exit_key && pthread_setspecific(exit_key, &keepers) == 0;
}

void thread_life_start_sampler(void)
{
	if (keepers++ > 0)
		sampler_start();
	drop_keeper();
}

void thread_life_start(const struct sampler_hooks *hooks)
{
	/* Started from a plug-in, say: the main thread keeps the sampler, but will not stop it. */
	bool main_is_silent = sys_tid() != process.pid;

	sampler_prepare(hooks, main_is_silent);
	has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
	keepers = hook_exit() + main_is_silent + 1;
	/* Even if it must stop at once: this is also what makes glibc claim the sampling signal. */
	sampler_start();
	drop_keeper();
}

void thread_life_start_in_child(void)
{
	keepers = hook_exit();
}

static void attach_new_thread(struct thread *prepared)
{
	signal_mask previous = mask_set(MASK_ALL);

	if (!threads_attach(prepared))
		losses_add(LOSS_THREAD_MEMORY, 1);
	mask_set(previous);
	if (!hook_exit())
		on_thread_exit(NULL);
}

static void *enter_thread(void *record)
{
	struct thread *prepared = record;
	void *(*start)(void *) = prepared->start;
	void *argument = prepared->start_argument;

	attach_new_thread(prepared);
	return start(argument);
}

/* libc passes a C11 thread's result as a pointer too, and thrd_join() reads its low half. */
static void *(*as_posix_start(thrd_start_t start))(void *)
{
	return (void *(*)(void *))(void (*)(void))start;
}

static struct thread *prepare(void)
{
	if (!process_is_profiled())
		return NULL;

	signal_mask previous = lock_enter();
	struct thread *prepared = threads_prepare();

	lock_leave(previous);
	return prepared;
}

static int create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
		  void *argument)
{
	struct thread *prepared = prepare();

	if (!prepared)
		return link_libc()->pthread_create(id, attributes, start, argument);
	prepared->start = start;
	prepared->start_argument = argument;
	keepers++;

	int error = link_libc()->pthread_create(id, attributes, enter_thread, prepared);

	if (error) {
		signal_mask previous = lock_enter();

		threads_cancel(prepared);
		lock_leave(previous);
		drop_keeper();
	} else {
		/* Afterwards, so that the sampler never takes the last thread that a limit allows.
		 */
		thread_life_start_sampler();
	}
	return error;
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *),
			  void *argument)
{
	return create(id, attributes, start, argument);
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
	int error = create(id, NULL, as_posix_start(start), argument);

	if (error)
		return error == ENOMEM ? thrd_nomem : thrd_error;
	return thrd_success;
}
