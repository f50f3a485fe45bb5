#include "mcount/mcount.h"

#include "base/losses.h"
#include "base/mask.h"
#include "base/process.h"
#include "base/threads.h"
#include "mcount/layout.h"
#include "mcount/table.h"

/* With no memory, asking again on every call would slow the program a hundredfold. */
enum { MISSES_BETWEEN_RETRIES = 4096 };

/* The shape of a table with one slot. */
struct tiny_table {
	uintptr_t header[TABLE_SLOTS / sizeof(uintptr_t)];
	struct arc_slot slot;
};

static const struct tiny_table always_misses;
static const struct tiny_table never_counts = { .slot.caller = 1 };

__attribute__((visibility("default"))) _Atomic intptr_t MCOUNT_GATE;

static THREAD_LOCAL const void *volatile stub_table = &always_misses;
static THREAD_LOCAL volatile unsigned pauses;
static THREAD_LOCAL unsigned misses_before_retry;
static THREAD_LOCAL bool was_refused_a_record;

void mcount_enable(bool enabled)
{
	MCOUNT_GATE = enabled ? (intptr_t)((uintptr_t)&stub_table - cpu_thread_pointer()) : 0;
}

void mcount_pause_thread(void)
{
	pauses++;
	stub_table = &never_counts;
}

void mcount_resume_thread(void)
{
	if (pauses > 0 && --pauses == 0)
		stub_table = &always_misses;
}

bool mcount_thread_is_paused(void)
{
	return pauses > 0;
}

void mcount_start_in_child(void)
{
	if (thread_self) {
		arc_table_discard(thread_self->arcs);
		thread_self->arcs = NULL;
	}
	stub_table = pauses ? &never_counts : &always_misses;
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
	stub_table = thread->arcs;
	return true;
}

void mcount_miss(uintptr_t caller, uintptr_t callee)
{
	bool may_map = misses_before_retry == 0;
	bool counted = false;

	if (pauses)
		return;
	/* A full table takes no new arc, and the stub has just looked for this one. */
	if (may_map || (thread_self && stub_table != thread_self->arcs && thread_self->arcs)) {
		signal_mask previous = mask_set(MASK_ALL);

		counted = count_with_signals_blocked(caller, callee, may_map);
		mask_set(previous);
	}
	if (!counted) {
		losses_add(LOSS_CALLS, 1);
		misses_before_retry = may_map ? MISSES_BETWEEN_RETRIES : misses_before_retry - 1;
	}
}
