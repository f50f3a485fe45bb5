#include "libgmon/output/call_totals.h"

#include "base/os/clock.h"
#include "base/os/link.h"
#include "base/process/image.h"
#include "base/process/losses.h"
#include "base/process/modules.h"
#include "base/process/settings.h"
#include "libgmon/output/sched_spool.h"
#include "mcount/arcs.h"
#include "profil/collect/blocked_threads.h"
#include "profil/collect/samples.h"
#include "profil/handler.h"
#include "profil/sampler.h"
#include "profil/sched/sched_log.h"
#include "profil/unwind/eh_frame.h"

/* No prologue is longer, so a function's call of the hook is this near its start. */
enum { LONGEST_PROLOGUE = 160 };

struct call_totals call_totals;

static bool is_in_main(uintptr_t callee)
{
	struct peek peek = { 0 };
	struct unwind_entry entry;

	if (callee <= link_main || callee - link_main > LONGEST_PROLOGUE)
		return false;
	if (eh_frame_find(&peek, callee - 1, &entry) == EH_FRAME_FOUND)
		return entry.start == link_main;
	/* Without unwind tables, take the shortest function there can be. */
	return callee - link_main <= 32;
}

static bool is_image_code(uintptr_t address)
{
	return address >= image.object.start && address < image.object.text_end &&
	       !link_is_runtime_code(address);
}

static void add_to_image(uintptr_t caller, uintptr_t callee, uint64_t count)
{
	if (!is_image_code(callee) || !(image_covers(callee) || image_covers(caller)))
		return;
	/* gprof would drop the count of a start routine or a callback, so _start calls them. */
	if (!is_image_code(caller)) {
		if (is_in_main(callee))
			return;
		caller = image.object.stand_in;
	}

	struct tally_key arc = { caller - image.object.bias, callee - image.object.bias, 0 };

	if (!tally_add(&call_totals.arcs, arc, count))
		losses_add(LOSS_CALLS, count);
}

static void add_arc(void *context, uintptr_t return_address, uintptr_t callee, uint64_t count)
{
	const struct thread *thread = context;
	/* After a call that never returns, the return address is in the next function. */
	uintptr_t caller = return_address - 1;

	add_to_image(caller, callee, count);
	if (settings.detail) {
		struct tally_key arc = { thread->id, modules_place(caller), modules_place(callee) };

		if (place_module(arc.c) == 0)
			losses_add(LOSS_MODULE_RACE, 1);
		if (!tally_add(&call_totals.thread_arcs, arc, count))
			losses_add(LOSS_DETAIL, count);
	}
}

static void ignore_arc(void *context, uintptr_t caller, uintptr_t callee, uint64_t count)
{
	(void)context, (void)caller, (void)callee, (void)count;
}

void call_totals_collect(void)
{
	samples_collect();
	FOR_EACH_THREAD_SLOT(slot)
		arcs_drain(&slot->thread->arcs, add_arc, slot->thread);
}

void call_totals_update_threads(bool is_ending)
{
	FOR_EACH_THREAD_SLOT(slot) {
		blocked_threads_settle(slot->thread);
		if (!slot->thread->exiting && (settings.detail || is_ending))
			threads_update_usage(slot->thread);
		if (is_ending)
			handler_count_if_missed(slot->thread);
	}
}

struct thread_summary call_totals_summarize(const struct thread *thread)
{
	return (struct thread_summary){ thread->id, thread->tid, thread->first, thread->latest };
}

void call_totals_close_thread(struct thread *thread)
{
	struct thread_summary summary = call_totals_summarize(thread);

	samples_collect_thread(thread);
	blocked_threads_settle(thread);
	arcs_drain(&thread->arcs, add_arc, thread);
	call_totals.ended_thread_count++;
	handler_count_if_missed(thread);
	if (settings.detail &&
	    !vector_append(&call_totals.ended_threads, sizeof summary, &summary, 1))
		losses_add(LOSS_DETAIL, 1);
}

static void restart_clocks(void)
{
	call_totals.started_at = clock_now();
	sched_spool_set_origin(call_totals.started_at);
	call_totals.started_at_unix = clock_read(CLOCK_REALTIME);
	call_totals.process_cpu_before = clock_read(CLOCK_PROCESS_CPUTIME_ID);
	call_totals.sampler_cpu_before = sampler_cpu_time();
}

void call_totals_reset(void)
{
	restart_clocks();
	call_totals_update_threads(false);
	samples_collect();
	samples_clear();
	sched_log_collect();
	sched_spool_clear();
	sched_log_restate();
	FOR_EACH_THREAD_SLOT(slot) {
		arcs_drain(&slot->thread->arcs, ignore_arc, NULL);
		if (settings.detail)
			slot->thread->first = slot->thread->latest;
	}
	tally_clear(&call_totals.arcs);
	tally_clear(&call_totals.thread_arcs);
	call_totals.ended_threads.count = 0;
	call_totals.ended_thread_count = 0;
}

void call_totals_start(void)
{
	tally_reserve(&call_totals.arcs);
	tally_reserve(&sample_totals.histogram);
}

void call_totals_start_in_child(bool whole)
{
	tally_abandon(&call_totals.arcs, whole);
	tally_abandon(&call_totals.thread_arcs, whole);
	vector_abandon(&call_totals.ended_threads, whole);
	call_totals.ended_thread_count = 0;
	restart_clocks();
	call_totals_start();
}
