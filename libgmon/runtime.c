#include "libgmon/runtime.h"

#include <string.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/link.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/message.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/util/random.h"
#include "libgmon/exit_paths.h"
#include "libgmon/fatal_signal.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/output/output.h"
#include "libgmon/output/sched_spool.h"
#include "libgmon/session.h"
#include "libgmon/thread_life.h"
#include "mcount/arcs.h"
#include "mcount/mcount.h"
#include "profil/collect/profil_buffers.h"
#include "profil/collect/round.h"
#include "profil/collect/samples.h"
#include "profil/collect/tick_alias.h"
#include "profil/handler.h"
#include "profil/sample/ring.h"
#include "profil/sampler.h"
#include "profil/sched/sched_log.h"
#include "profil/sched/thread_log.h"
#include "profil/unwind/eh_frame.h"
#include "profil/unwind/row_cache.h"

static void welcome_thread(struct thread *thread, bool is_caller)
{
	sched_log_begin_thread(thread, is_caller);
	handler_begin_thread(thread, is_caller);
}

static void retire_thread(struct thread *thread)
{
	handler_end_thread(thread);
	call_totals_close_thread(thread);
	sched_log_end_thread(thread);
	arcs_recycle(&thread->arcs);
}

static void destroy_thread(struct thread *thread)
{
	arcs_free(&thread->arcs);
}

static struct thread_hooks thread_hooks = {
	.logging_size = sizeof(struct logging),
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
	profil_buffers_start_in_child(whole);
	modules_start_in_child(whole);
	call_totals_start_in_child(whole);
	tick_alias_start_in_child();
	sched_spool_start_in_child();
	sched_log_start_in_child();
	round_start(call_totals_collect, session_snapshot);
	threads_start_in_child();
	thread_life_start_in_child();
	output_start_in_child();
	exit_paths_start_in_child();
	fatal_signal_start_in_child();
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
	modules_refresh(call_totals_collect);
}

static void cache_lasting_code(void)
{
	struct elf_object libc;

	elf_object_find((uintptr_t)strerrordesc_np, &libc);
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
	call_totals_start();
	lock_leave(previous);

	elf_object_find(0, &image.object);
	mcount_start(image.object.text_end - image.object.start);
	cache_lasting_code();
	pthread_atfork(NULL, NULL, start_in_child);
	thread_life_start(&sampler_hooks);

	previous = lock_enter();
	handler_install();
	if (settings.detail)
		start_module_map();
	if (settings.sched)
		events_send_to(sched_spool_add);
	round_start(call_totals_collect, session_snapshot);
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

static void begin(uintptr_t low, uintptr_t high)
{
	int saved_errno = errno;

	runtime_start();
	if (process_is_profiled()) {
		exit_paths_guard();
		fatal_signal_take_over();
		session_begin(low, high);
	}
	errno = saved_errno;
}

void runtime_begin_session(uintptr_t low, uintptr_t high)
{
	/* An empty range still gets a file, as it does with glibc. */
	begin(low, high > low ? high : low + 1);
}

void runtime_begin_session_if_detail_is_wanted(void)
{
	if (!session_is_running() && settings_ask_for_detail())
		begin(0, 0);
}
