/* sigaltstack(), hiding the stack that the runtime gives to each thread that has none. */
#include "base/os/link.h"
#include "base/os/sys.h"
#include "base/process/process.h"
#include "base/process/thread_stacks.h"
#include "base/process/threads.h"

/* What the program has set, while the runtime's stack is in force instead. */
static THREAD_LOCAL stack_t believed = { .ss_flags = SS_DISABLE };

/*
 * A sample may interrupt the program's own handler, so there must be room for both.  Larger stacks
 * are left in force, because some coroutine libraries make their stacks this way.
 */
static bool is_roomy(const stack_t *stack)
{
	const size_t smallest = 16384, for_handlers = 512;

	return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= smallest &&
	       stack->ss_size >= 2 * process.signal_frame_size + for_handlers;
}

static long change_stack(struct thread *thread, const stack_t *wanted, stack_t *previous)
{
	stack_t ours = thread_stacks_signal_stack(thread), now = { 0 };
	long result = SYS_FOR_PROGRAM(sigaltstack, wanted, previous);

	if (result < 0)
		return result;
	if (previous && previous->ss_sp == ours.ss_sp) {
		int on_stack = believed.ss_size ? previous->ss_flags & SS_ONSTACK : 0;

		*previous = believed;
		previous->ss_flags |= on_stack;
	}
	if (wanted && SYS(sigaltstack, NULL, &now) == 0 && !is_roomy(&now)) {
		believed = now;
		SYS(sigaltstack, &ours, NULL);
	}
	return 0;
}

EXPORT int sigaltstack(const stack_t *wanted, stack_t *previous)
{
	struct thread *thread = threads_self();

	if (!thread)
		return sys_to_errno(SYS_FOR_PROGRAM(sigaltstack, wanted, previous));

	signal_mask mask = mask_set(MASK_ALL);
	long result = change_stack(thread, wanted, previous);

	mask_set(mask);
	return sys_to_errno(result);
}
