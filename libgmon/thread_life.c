#include "libgmon/thread_life.h"

#include "base/os/libc_versions.h"
#include "base/os/link.h"
#include "base/process/features.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/process/thread_hold.h"
#include "base/process/threads.h"
#include "mcount/mcount.h"
#include "profil/handler.h"
#include "profil/sample/thread_state.h"
#include "profil/sampler.h"

static pthread_key_t exit_key;
static bool has_exit_key;

/* Threads that will announce their end, and calls that are starting the sampler. */
static atomic_long sampler_holders;

static uintptr_t foreign_allocator;
static bool parent_had_one_thread;

/* Returns whether it was the last. */
static bool release_sampler(void)
{
	if (--sampler_holders > 0)
		return false;
	sampler_stop(INT64_MAX);
	return true;
}

static bool announce_exit(void)
{
	if (thread_self) {
		signal_mask previous = mask_set(MASK_ALL);

		threads_update_own_usage(thread_self);
		lock_acquire();
		threads_announce_exit(thread_self);
		FEATURES_CALL(flush_thread, thread_self);
		lock_leave(previous);
	}
	/* If the last thread then ends unannounced, its status must still be the process's. */
	if ((thread_self ? thread_self->tid : sys_tid()) == process.pid && !sampler_is_needed())
		sampler_stop_for_good(0);
	return release_sampler();
}

static void on_thread_exit(void *unused)
{
	(void)unused;
	if (process_is_profiled())
		announce_exit();
}

bool thread_life_end_abruptly(void)
{
	/* A thread made by clone() may share its maker's TLS. */
	return process_is_profiled() && thread_self && thread_self->tid == sys_tid() &&
	       has_exit_key && pthread_getspecific(exit_key) && announce_exit();
}

static bool hook_exit(void)
{
	return has_exit_key && pthread_setspecific(exit_key, &sampler_holders) == 0;
}

static void *never_run(void *unused)
{
	return unused;
}

/*
 * At its first pthread_create(), glibc puts its own handler on the sampling signal.  It does that
 * before it looks at the attributes, so a call that must fail gets it over with.
 */
static void let_libc_claim_signal(void)
{
	enum { CANCEL_SIGNAL = 32 };
	pthread_attr_t impossible;
	pthread_t id;

	if (!libc_may_yet_claim_signal())
		return;

	/* A handler that ran during the pause would not be counted. */
	signal_mask previous = mask_set(MASK_ALL);
	int saved_errno = errno;

	mcount_pause_thread();
	pthread_attr_init(&impossible);
	pthread_attr_setguardsize(&impossible, SIZE_MAX);
	link_libc()->bare_pthread_create(&id, &impossible, never_run, NULL);
	pthread_attr_destroy(&impossible);
	mcount_resume_thread();
	handler_install();
	/* glibc has unblocked its own two, and will not do so again. */
	mask_set(previous & ~(mask_of(CANCEL_SIGNAL) | mask_of(SAMPLE_SIGNAL)));
	errno = saved_errno;
}

void thread_life_start_sampler(void)
{
	if (sampler_holders++ > 0) {
		let_libc_claim_signal();
		sampler_start();
	}
	release_sampler();
}

void thread_life_expect_unseen_thread(void)
{
	if (process_is_profiled())
		thread_life_start_sampler();
}

void thread_life_prepare(const struct sampler_hooks *hooks)
{
	/* Started from a plug-in, say: the main thread keeps the sampler, but will not stop it. */
	bool main_is_silent = sys_tid() != sys_pid();

	sampler_prepare(hooks, main_is_silent);
	foreign_allocator = link_foreign_allocator();
	has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
	sampler_holders = hook_exit() + main_is_silent;
}

void thread_life_start(void)
{
	bool may_miss_threads =
		link_may_miss_threads() || !process.is_in_front_of_libc || libc_may_have_threads();

	if (may_miss_threads)
		let_libc_claim_signal();
	if (sampler_is_needed() || (may_miss_threads && !sys_has_unknown_filter()))
		thread_life_start_sampler();
}

void thread_life_start_in_child(void)
{
	parent_had_one_thread = threads_count() == 1;
	sampler_holders = has_exit_key && pthread_getspecific(exit_key);
}

/*
 * Making a thread calls calloc().  libc's is usable in a child from the start.  Any other may have
 * been locked at the fork: by another thread, or by the allocator's own fork().
 */
void thread_life_start_sampler_in_child(void)
{
	sampler_holders = hook_exit();
	if (!sampler_is_needed())
		return;
	if (!foreign_allocator)
		thread_life_start_sampler();
	else if (settings.wall_clock || settings.interval_ns)
		losses_add(LOSS_CHILD_SAMPLER, 1);
}

void thread_life_after_fork(uintptr_t caller)
{
	if (foreign_allocator && sampler_is_needed() && parent_had_one_thread &&
	    !link_share_an_object(caller, foreign_allocator)) {
		losses_forget(LOSS_CHILD_SAMPLER);
		thread_life_start_sampler();
	}
}

static void attach_new_thread(struct thread *prepared)
{
	signal_mask previous = mask_set(MASK_ALL);

	if (!threads_attach(prepared))
		losses_add(LOSS_THREAD_MEMORY, 1);
	thread_hold_wait();
	mask_set(previous);
	if (!hook_exit())
		on_thread_exit(NULL);
}

static void *enter_thread(void *record)
{
	struct thread *prepared = record;
	void *(*start)(void *) = prepared->start;
	void *argument = prepared->start_argument;

	sys_set_filter(prepared->creators_filter, false);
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

	if (process.is_started)
		let_libc_claim_signal();
	if (!prepared)
		return link_libc()->pthread_create(id, attributes, start, argument);
	prepared->start = start;
	prepared->start_argument = argument;
	prepared->creators_filter = sys_filter();
	sampler_holders++;

	int error = link_libc()->pthread_create(id, attributes, enter_thread, prepared);

	/* The sampler may have the last thread that a limit allows. */
	if (error == EAGAIN && sampler_stop_for_good(-EAGAIN))
		error = link_libc()->pthread_create(id, attributes, enter_thread, prepared);
	if (error) {
		signal_mask previous = lock_enter();

		threads_cancel(prepared);
		lock_leave(previous);
		release_sampler();
	} else {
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
