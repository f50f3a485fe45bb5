#include "profil/trace.h"

#include "base/image.h"
#include "base/link.h"
#include "base/settings.h"
#include "base/stub_mark.h"

/* Bounds the handler's time, even on a stack that loops. */
enum { LONGEST_WALK = 16384 };

bool trace_is_profiler(struct peek *peek, uintptr_t pc)
{
	uint64_t mark = 0;

	return link_is_runtime_code(pc) ||
	       (peek_copy(peek, (pc | (STUB_BLOCK - 1)) + 1 - sizeof mark, &mark, sizeof mark) &&
		mark == STUB_MARK);
}

/* The runtime's wrappers are no part of the program's stack. */
static bool step_in_program(struct unwind *unwind, size_t *steps_left)
{
	while (*steps_left > 0 && unwind_step(unwind)) {
		--*steps_left;
		if (!link_is_runtime_code(unwind->address))
			return true;
	}
	return false;
}

/* A stack that is too deep keeps both of its ends, with an address of 0 for what is left out. */
static void append(struct trace *trace, uintptr_t address)
{
	enum { QUARTER = DEEPEST_TRACE / 4, HALF = 2 * QUARTER };

	if (trace->depth == DEEPEST_TRACE) {
		trace->depth -= QUARTER;
		memcpy(&trace->addresses[HALF], &trace->addresses[trace->depth],
		       QUARTER * sizeof address);
		trace->addresses[HALF - 1] = 0;
	}
	trace->addresses[trace->depth++] = address;
}

void trace_take(struct trace *trace, struct unwind *unwind, bool paused)
{
	size_t steps_left = LONGEST_WALK;

	trace->addresses[0] = unwind->address;
	trace->depth = 1;
	if (trace_is_profiler(&unwind->view.peek, unwind->address)) {
		trace->kind = TRACE_PROFILER;
		return;
	}
	if (paused || !image.recording) {
		trace->kind = TRACE_PAUSED;
		return;
	}
	trace->kind = unwind->in_plt_stub ? TRACE_PLT_STUB : TRACE_PROGRAM;
	if (settings.detail) {
		while (step_in_program(unwind, &steps_left))
			append(trace, unwind->address);
		return;
	}
	if (settings.drop_outside ||
	    (!unwind->in_plt_stub && layout_contains(&image.object, unwind->address)))
		return;
	while (trace->depth == 1 && step_in_program(unwind, &steps_left))
		if (layout_contains(&image.object, unwind->address))
			trace->addresses[trace->depth++] = unwind->address;
}
