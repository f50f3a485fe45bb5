#include "mcount/mcount.h"

#include "base/losses.h"
#include "base/mask.h"
#include "base/process.h"
#include "base/threads.h"
#include "mcount/layout.h"
#include "mcount/table.h"

/* With no memory, asking again on every call would slow the program a hundredfold. */
enum { MISSES_BETWEEN_RETRIES = 4096 };

struct view {
	const struct arc_slot *slots;
	uint32_t mask;
	uint32_t pauses;
};

_Static_assert(offsetof(struct view, slots) == VIEW_SLOTS &&
		       offsetof(struct view, mask) == VIEW_MASK &&
		       offsetof(struct view, pauses) == VIEW_PAUSES,
	       "see layout.h");

static const struct arc_slot no_slots[1];

__attribute__((visibility("default"))) _Atomic intptr_t MCOUNT_GATE;

/* Volatile, because the thread's own signal handlers read it at any moment. */
static THREAD_LOCAL volatile struct view view = { .slots = no_slots };
static THREAD_LOCAL unsigned misses_before_retry;
static THREAD_LOCAL bool was_refused_a_record;

static _Atomic intptr_t *_Atomic gate_copy = &MCOUNT_GATE;

void mcount_enable(bool enabled)
{
	intptr_t gate = enabled ? (intptr_t)((uintptr_t)&view - cpu_thread_pointer()) : 0;

	MCOUNT_GATE = gate;
	*gate_copy = gate;
}

void mcount_copy_gate_to(_Atomic intptr_t *near_gate)
{
	gate_copy = near_gate;
}

void mcount_pause_thread(void)
{
	view.pauses++;
	view.mask = 0;
}

void mcount_resume_thread(void)
{
	/* A call soon misses, and that puts the mask back. */
	if (view.pauses > 0)
		view.pauses--;
}

bool mcount_thread_is_paused(void)
{
	return view.pauses > 0;
}

void mcount_start_in_child(void)
{
	if (thread_self)
		arc_table_restart(thread_self->arcs);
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

	if (!thread || !arc_table_add(&thread->arcs, caller, callee, 1, may_map))
		return false;
	view.slots = thread->arcs->slots;
	view.mask = (uint32_t)thread->arcs->mask;
	return true;
}

void mcount_miss(uintptr_t caller, uintptr_t callee)
{
	bool may_map = misses_before_retry == 0;
	bool counted = false;

	if (view.pauses)
		return;
	/* A full table takes no new arc, so do not pay for blocking signals. */
	if (may_map || (thread_self && thread_self->arcs &&
			(view.mask == 0 || arc_table_holds(thread_self->arcs, caller, callee)))) {
		signal_mask previous = mask_set(MASK_ALL);

		counted = count_with_signals_blocked(caller, callee, may_map);
		mask_set(previous);
	}
	if (!counted) {
		losses_add(LOSS_CALLS, 1);
		misses_before_retry = may_map ? MISSES_BETWEEN_RETRIES : misses_before_retry - 1;
	}
}
