#include "libgmon/ledger.h"

#include "base/clock.h"
#include "base/image.h"
#include "base/link.h"
#include "base/losses.h"
#include "base/modules.h"
#include "base/settings.h"
#include "libgmon/log.h"
#include "mcount/arcs.h"
#include "profil/eh_frame.h"
#include "profil/handler.h"
#include "profil/sampler.h"
#include "profil/samples.h"
#include "profil/sched_log.h"

/* No prologue is longer, so a function's call of the hook is this near its start. */
enum { LONGEST_PROLOGUE = 160 };

struct ledger ledger;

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

	if (!tally_add(&ledger.arcs, arc, count))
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
		if (!tally_add(&ledger.thread_arcs, arc, count))
			losses_add(LOSS_DETAIL, count);
	}
}

static void ignore_arc(void *context, uintptr_t caller, uintptr_t callee, uint64_t count)
{
	(void)context, (void)caller, (void)callee, (void)count;
}

void ledger_collect(void)
{
	samples_collect();
	FOR_EACH_THREAD_SLOT(slot)
		arcs_drain(&slot->thread->arcs, add_arc, slot->thread);
}

void ledger_update_threads(bool is_ending)
{
	if (!settings.detail && !is_ending)
		return;
	FOR_EACH_THREAD_SLOT(slot) {
		if (!slot->thread->exiting)
			threads_update_usage(slot->thread);
		if (is_ending)
			handler_count_if_missed(slot->thread);
	}
}

struct thread_summary ledger_summarize(const struct thread *thread)
{
	return (struct thread_summary){ thread->id, thread->tid, thread->first, thread->latest };
}

void ledger_close_thread(struct thread *thread)
{
	struct thread_summary summary = ledger_summarize(thread);

	samples_collect_thread(thread);
	arcs_drain(&thread->arcs, add_arc, thread);
	ledger.ended_thread_count++;
	handler_count_if_missed(thread);
	if (settings.detail && !vector_append(&ledger.ended_threads, sizeof summary, &summary, 1))
		losses_add(LOSS_DETAIL, 1);
}

static void restart_clocks(void)
{
	ledger.started_at = clock_now();
	ledger.started_at_unix = clock_read(CLOCK_REALTIME);
	ledger.process_cpu_before = clock_read(CLOCK_PROCESS_CPUTIME_ID);
	ledger.sampler_cpu_before = sampler_cpu_time();
}

void ledger_reset(void)
{
	restart_clocks();
	samples_collect();
	samples_clear();
	sched_log_collect();
	log_clear();
	sched_log_restate();
	ledger_update_threads(false);
	FOR_EACH_THREAD_SLOT(slot) {
		arcs_drain(&slot->thread->arcs, ignore_arc, NULL);
		if (settings.detail)
			slot->thread->first = slot->thread->latest;
	}
	tally_clear(&ledger.arcs);
	tally_clear(&ledger.thread_arcs);
	ledger.ended_threads.count = 0;
	ledger.ended_thread_count = 0;
}

void ledger_start(void)
{
	tally_reserve(&ledger.arcs);
	tally_reserve(&sample_totals.histogram);
}

void ledger_start_in_child(bool whole)
{
	tally_abandon(&ledger.arcs, whole);
	tally_abandon(&ledger.thread_arcs, whole);
	vector_abandon(&ledger.ended_threads, whole);
	ledger.ended_thread_count = 0;
	restart_clocks();
	ledger_start();
}
