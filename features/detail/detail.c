/* What GMON_DETAIL records: every thread's calls and stacks, in every module, over time. */
#include "base/os/clock.h"
#include "base/process/features.h"
#include "base/process/image.h"
#include "base/process/losses.h"
#include "base/process/message.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "features/detail/events.h"
#include "features/detail/frames.h"
#include "features/detail/history.h"
#include "features/detail/memory_use.h"
#include "features/detail/thread_rows.h"
#include "features/patch/patch.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/session.h"
#include "profil/unwind/eh_frame.h"

/* A pass over all threads' arcs comes this often, but takes at most this part of a CPU. */
#define BETWEEN_PASSES_NS (40 * NS_PER_MS)
enum { PASSES_SHARE = 200 };

/* Passes that were cheap in this last stretch of time may pay for a costly one. */
#define PASSES_CREDIT_NS (4 * NS_PER_SECOND)

static int64_t last_pass_at, passes_paid_at;
static PER_PROCESS uint64_t all_calls; /* in every module */

static void refresh(void)
{
	modules_refresh(call_totals_collect);
}

static void start(void)
{
	features_want.stacks = features_want.usage = features_want.file_per_rank = true;
	features_want.writer_at_reset = true; /* for events_clear() */
	history_start();
	memory_use_restart();
	/* gVisor counts no faults, and takes their time for user time. */
	features_want.cpu_modes =
		memory_use_has_faults() && settings.kernel_time != KERNEL_TIME_NEVER;
	modules_start(&image.object);
	if (!image.object.has_unwind_index && !eh_frame_index_executable(image.object.bias))
		message_say("cannot index the unwind tables of %s, so call stacks will be short; "
			    "link it with -Wl,--eh-frame-hdr",
			    process.executable);
	refresh();
}

static void start_in_child(void)
{
	if (!process.is_whole) {
		modules_restart();
		patch_renumber_modules();
	}
	tally_abandon(&frames, process.is_whole);
	thread_rows_clear(process.is_whole);
	history_start_in_child(process.is_whole);
	memory_use_restart();
}

static void reset(void)
{
	all_calls = 0;
	thread_rows_clear(true);
	history_clear();
	events_clear();
	memory_use_restart();
}

static void cut_those_that_ran(int64_t now)
{
	int64_t cpu_before = clock_read_thread(0, THREAD_CPU);

	FOR_EACH_THREAD_SLOT(slot) {
		int64_t cpu = clock_read_thread(slot->tid, THREAD_CPU);

		/* One that is gone is cut when it is retired. */
		if (cpu && !history_skip_if_idle(slot->thread, cpu, now))
			call_totals_drain(slot->thread, cpu, now);
	}
	passes_paid_at = most(passes_paid_at, now - PASSES_CREDIT_NS);
	passes_paid_at += PASSES_SHARE * (clock_read_thread(0, THREAD_CPU) - cpu_before);
	last_pass_at = now;
}

static void cut_if_due(void)
{
	int64_t now = clock_now();

	if (now - last_pass_at >= BETWEEN_PASSES_NS && now >= passes_paid_at)
		cut_those_that_ran(now);
	history_keep_to_budget();
}

static void between_rounds(enum occurrence what)
{
	if (what == ROUND_ENDS && events_has_full_segments())
		session_call_as_writer(events_move_to_disk);
}

static void add_calls(struct calls *calls)
{
	if (!calls->callee)
		return;

	place callee = modules_place(calls->callee);

	if (place_module(callee) == 0)
		losses_add(LOSS_MODULE_RACE, 1);
	history_add_calls(modules_place(calls->caller), callee, calls->count);
	all_calls += calls->count;
}

static void add_samples(struct samples *samples)
{
	bool has_stack = samples->kind == COUNTER_RUNNING || samples->kind == COUNTER_WAITING;
	uint64_t count = samples->weight.samples, grain = has_stack ? samples->weight.grain : 0;

	if (has_stack && !frames_of(samples))
		losses_add(LOSS_DETAIL, count);
	else
		history_add_samples(samples, grain > 1 ? count * (grain - 1) : 0);
}

static void copy(void)
{
	current_write.account.calls = all_calls;
}

const struct feature detail_feature = {
	.start = start,
	.start_in_child = start_in_child,
	.reset = reset,
	.end_thread = thread_rows_add_ended,
	.refresh = refresh,
	.round = cut_if_due,
	.between_rounds = between_rounds,
	.drain_thread = history_cut,
	.add_calls = add_calls,
	.add_samples = add_samples,
	.copy = copy,
};
