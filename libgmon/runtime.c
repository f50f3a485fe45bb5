#include "libgmon/runtime.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/image.h"
#include "base/link.h"
#include "base/lock.h"
#include "base/losses.h"
#include "base/message.h"
#include "base/modules.h"
#include "base/process.h"
#include "base/random.h"
#include "base/settings.h"
#include "libgmon/endings.h"
#include "libgmon/ledger.h"
#include "libgmon/log.h"
#include "libgmon/output.h"
#include "libgmon/session.h"
#include "libgmon/thread_life.h"
#include "mcount/arcs.h"
#include "mcount/mcount.h"
#include "profil/buffers.h"
#include "profil/eh_frame.h"
#include "profil/handler.h"
#include "profil/rhythm.h"
#include "profil/ring.h"
#include "profil/round.h"
#include "profil/row_cache.h"
#include "profil/sampler.h"
#include "profil/samples.h"
#include "profil/sched_log.h"

static void welcome_thread(struct thread *thread, bool is_caller)
{
	sched_log_begin_thread(thread, is_caller);
	handler_begin_thread(thread, is_caller);
}

static void retire_thread(struct thread *thread)
{
	handler_end_thread(thread);
	ledger_close_thread(thread);
	sched_log_end_thread(thread);
	arcs_recycle(&thread->arcs);
}

static void destroy_thread(struct thread *thread)
{
	arcs_free(&thread->arcs);
}

static struct thread_hooks thread_hooks = {
	.sampling_size = sizeof(struct sampling),
	.arrive = welcome_thread,
	.retire = retire_thread,
	.destroy = destroy_thread,
};

static const struct sampler_hooks sampler_hooks = {
	.pause_counting = mcount_pause_thread,
	.resume_counting = mcount_resume_thread,
};

static void seed_phases(void)
{
	random_seed((uint64_t)clock_now() ^ (uint64_t)process.pid << 40);
}

/*
 * Nothing is locked across a fork, so nothing can hang it.  The child starts from zero anyway, and
 * simply does not touch what another thread was changing.
 */
static void start_in_child(void)
{
	signal_mask previous = mask_set(MASK_ALL);
	bool whole = lock_reset_in_child();

	process_start_in_child();
	seed_phases();
	losses_clear();
	sampler_forget_in_child();
	mcount_start_in_child();
	samples_start_in_child(whole);
	buffers_start_in_child(whole);
	modules_start_in_child(whole);
	ledger_start_in_child(whole);
	rhythm_start_in_child();
	log_start_in_child();
	sched_log_start_in_child();
	round_start(ledger_collect, session_snapshot);
	threads_start_in_child();
	thread_life_start_in_child();
	output_start_in_child();
	endings_start_in_child();
	mask_set(previous);
}

/*
 * Most children exec at once, and making a thread calls malloc(), which may be the program's own.
 * So a child gets a sampler only for settings that need one, or with its first new thread.
 */
EXPORT pid_t fork(void)
{
	pid_t child = link_libc()->fork();

	if (child == 0 && process_is_profiled() && sampler_is_needed())
		thread_life_start_sampler();
	return child;
}

static void start_module_map(void)
{
	modules_start(&image.object);
	if (!image.object.has_unwind_index && !eh_frame_index_executable(image.object.bias))
		message_say("cannot index the unwind tables of %s, so call stacks will be short; "
			    "link it with -Wl,--eh-frame-hdr",
			    process.executable);
	modules_refresh(ledger_collect);
}

static void cache_lasting_code(void)
{
	struct layout libc;

	layout_find((uintptr_t)strerrordesc_np, &libc);
	row_cache_allow(image.object.start, image.object.text_end);
	row_cache_allow(libc.start, libc.text_end);
}

static void start_once(void)
{
	int saved_errno = errno;
	signal_mask previous = lock_enter();

	message_start();
	process_start();
	seed_phases();
	settings_read();
	thread_hooks.ring_size = ring_size();
	threads_start(&thread_hooks);
	ledger_start();
	lock_leave(previous);

	layout_find(0, &image.object);
	mcount_start(image.object.text_end - image.object.start);
	cache_lasting_code();
	pthread_atfork(NULL, NULL, start_in_child);
	thread_life_start(&sampler_hooks);

	previous = lock_enter();
	handler_install();
	if (settings.detail)
		start_module_map();
	if (settings.sched)
		sched_log_start(log_add);
	round_start(ledger_collect, session_snapshot);
	process.is_started = true;
	lock_leave(previous);
	if (!threads_self())
		losses_add(LOSS_THREAD_MEMORY, 1);
	errno = saved_errno;
}

void runtime_start(void)
{
	static atomic_flag claimed = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&claimed))
		start_once();
	while (!process.is_started)
		clock_sleep(NS_PER_MS);
}
