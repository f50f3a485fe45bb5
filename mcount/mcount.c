#include "mcount/mcount.h"

#include "base/os/sys.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/threads.h"
#include "mcount/arcs.h"
#include "mcount/hot.h"
#include "mcount/patch/patched.h"
#include "mcount/patch/site_counts.h"
#include "mcount/stub_abi.h"

/* With no memory, asking again on every call would slow the program a hundredfold. */
enum { MISSES_BETWEEN_RETRIES = 4096 };

struct view {
	const struct arc_slot *hot_slots;
	uint32_t hot_mask;
	const struct arc_slot *all_slots;
	uint32_t all_mask;
	uint32_t pauses;
};

_Static_assert(offsetof(struct view, hot_slots) == VIEW_HOT_SLOTS, "see stub_abi.h");
_Static_assert(offsetof(struct view, hot_mask) == VIEW_HOT_MASK, "see stub_abi.h");
_Static_assert(offsetof(struct view, all_slots) == VIEW_ALL_SLOTS, "see stub_abi.h");
_Static_assert(offsetof(struct view, all_mask) == VIEW_ALL_MASK, "see stub_abi.h");
_Static_assert(offsetof(struct view, pauses) == VIEW_PAUSES, "see stub_abi.h");
_Static_assert(offsetof(struct mcount_shortcut, mask) == SHORTCUT_MASK, "see stub_abi.h");
_Static_assert(offsetof(struct mcount_shortcut, tls_offset) == SHORTCUT_TLS_OFFSET,
	       "see stub_abi.h");

static const struct arc_slot no_slots[HOT_WAYS];

/* The hidden name is for our own stub, which may run before this library is relocated. */
__attribute__((visibility("hidden"))) _Atomic intptr_t mcount_gate;
extern _Atomic intptr_t MCOUNT_GATE __attribute__((alias("mcount_gate"), visibility("default")));

/* Volatile, because the thread's own signal handlers read it at any moment. */
static THREAD_LOCAL volatile struct view view = { .hot_slots = no_slots, .all_slots = no_slots };
static THREAD_LOCAL unsigned misses_before_retry;
static THREAD_LOCAL bool was_refused_a_record;

static struct mcount_shortcut *_Atomic executables_shortcut;

void mcount_start(size_t text_bytes)
{
	hot_start(text_bytes);
}

void mcount_enable(bool enabled)
{
	struct mcount_shortcut *shortcut = executables_shortcut;

	mcount_gate = enabled ? (intptr_t)((uintptr_t)&view - cpu_thread_pointer()) : 0;
	if (shortcut)
		shortcut->mask = enabled ? hot_mask() : 0;
	patched_enable(enabled);
}

void mcount_use_shortcut(struct mcount_shortcut *shortcut)
{
	executables_shortcut = shortcut;
}

/* A handler may interrupt this and replace the table; the one that is shown then is only older. */
static void show_hot_table(void)
{
	const struct mcount_shortcut *shortcut = executables_shortcut;
	const struct arc_table *hot = thread_self && !view.pauses ? thread_self->arcs.hot : NULL;

	if (hot)
		view.hot_slots = hot->slots;
	view.hot_mask = hot ? hot_mask() : 0;
	if (shortcut)
		*(volatile intptr_t *)(cpu_thread_pointer() + (uintptr_t)shortcut->tls_offset) =
			hot ? (intptr_t)hot->slots : NO_HOT_SLOTS;
}

void mcount_pause_thread(void)
{
	view.pauses++;
	show_hot_table();
	site_counts_pause(true);
}

void mcount_resume_thread(void)
{
	if (view.pauses > 0)
		view.pauses--;
	show_hot_table();
	site_counts_pause(view.pauses > 0);
}

bool mcount_thread_is_paused(void)
{
	return view.pauses > 0;
}

void mcount_start_in_child(void)
{
	if (thread_self)
		arcs_restart(&thread_self->arcs);
	show_hot_table();
}

static struct thread *attach(void)
{
	struct thread *thread = process_is_profiled() ? threads_attach(NULL) : NULL;

	if (!thread && !was_refused_a_record)
		losses_add(LOSS_THREAD_MEMORY, 1);
	was_refused_a_record = !thread;
	return thread;
}

static bool count_with_signals_blocked(uintptr_t caller, uintptr_t callee, bool may_map)
{
	struct thread *thread = thread_self || !may_map ? thread_self : attach();

	if (!thread || !arcs_add(&thread->arcs, caller, callee, may_map))
		return false;
	view.all_slots = thread->arcs.all->slots;
	view.all_mask = arc_table_mask(thread->arcs.all);
	show_hot_table();
	return true;
}

void mcount_miss(uintptr_t caller, uintptr_t callee)
{
	bool may_map = misses_before_retry == 0;
	bool counted = false;

	if (view.pauses)
		return;
	/* A full table takes no new arc, so do not pay for blocking signals. */
	if (may_map || (thread_self &&
			(view.all_mask == 0 || arcs_hold(&thread_self->arcs, caller, callee)))) {
		signal_mask previous = mask_set(MASK_ALL);

		counted = count_with_signals_blocked(caller, callee, may_map);
		mask_set(previous);
	}
	if (!counted) {
		losses_add(LOSS_CALLS, 1);
		misses_before_retry = may_map ? MISSES_BETWEEN_RETRIES : misses_before_retry - 1;
	}
}
