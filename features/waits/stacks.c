#include "features/waits/stacks.h"

#include "base/os/link.h"
#include "base/os/pages.h"
#include "base/process/lock.h"
#include "base/process/process.h"
#include "base/process/stub_areas.h"
#include "base/process/thread_stacks.h"
#include "features/detail/frames.h"

struct walk {
	const struct thread *thread;
	struct stack_origin origin;
	uintptr_t base;
	struct known_stack *result;
};

static bool is_ours(uintptr_t address)
{
	return link_is_runtime_code(address) || stub_areas_part_at(address);
}

/* Returns whether it reached the outermost frame. */
static bool follow(struct unwind *unwind, const struct walk *walk, struct trace *trace)
{
	struct known_stack *known = walk->result;

	while (known->depth < DEEPEST_STACK && unwind_step(unwind)) {
		bool is_hidden = is_ours(unwind->address);
		uintptr_t offset = unwind->return_slot - walk->base;

		/* Those below the base are of this walk alone. */
		if (is_hidden && known->depth == 0 && unwind->return_slot < walk->base)
			continue;
		/* What lies past a signal frame, or code without tables, cannot be checked later.
		 */
		if (offset > UINT32_MAX)
			return false;
		known->offsets[known->depth] = (uint32_t)offset;
		known->words[known->depth++] = *(const uintptr_t *)unwind->return_slot;
		if (!is_hidden)
			trace->addresses[trace->depth++] = unwind->address;
	}
	return unwind->is_whole;
}

static uintptr_t start_of_function(struct peek *peek, uintptr_t address)
{
	struct unwind_entry entry;

	return eh_frame_find(peek, address, &entry) == EH_FRAME_FOUND ? entry.start : 0;
}

/*
 * An unlock often comes last in its function, which then jumps to the wrapper and leaves no frame.
 * Returns an address in such a function, or 0.  TRACE has the frames that are left.
 */
static uintptr_t find_tail_caller(struct peek *peek, const struct walk *walk,
				  const struct trace *trace)
{
	enum { LIBC_FRAMES_OF_A_THREAD = 2 };
	uintptr_t site = trace->addresses[0], callee = frame_callee(peek, site + 1);
	uintptr_t lock = walk->origin.locked_at ? walk->origin.locked_at - 1 : 0;
	uintptr_t locker = lock && !is_ours(lock) ? start_of_function(peek, lock) : 0;

	if (callee)
		return is_ours(callee) ? 0 : callee == locker ? lock : callee;
	/* The call went through a pointer. */
	if (locker && locker != start_of_function(peek, site))
		return lock;
	return trace->depth <= LIBC_FRAMES_OF_A_THREAD && trace->addresses[trace->depth - 1]
		       ? (uintptr_t)walk->thread->start
		       : 0;
}

/* On the work stack.  cpu_call_on_stack() has left a frame record on the thread's own. */
static void walk_stack(void *argument)
{
	const struct walk *walk = argument;
	const uintptr_t *record = *(const uintptr_t **)__builtin_frame_address(0);
	struct unwind unwind;
	struct trace trace;

	unwind_start_at_record(&unwind, record);
	trace.depth = walk->result->depth = 0;
	if (!follow(&unwind, walk, &trace))
		trace.addresses[trace.depth++] = 0;

	uintptr_t innermost = walk->origin.is_after_caller ? walk->origin.caller
			      : trace.depth && trace.addresses[0]
				      ? find_tail_caller(&unwind.view.peek, walk, &trace)
				      : 0;

	if (innermost) {
		memmove(&trace.addresses[1], trace.addresses, trace.depth++ * sizeof innermost);
		trace.addresses[0] = innermost;
	}
	if (walk->origin.is_shallow && trace.depth) {
		trace.addresses[1] = walk->result->depth = 0;
		trace.depth = trace.addresses[0] ? 2 : 1;
	}
	lock_acquire();
	walk->result->frame = frames_find(&trace);
	lock_release();
}

/* From the inside out, so that each word that is read belongs to a live frame. */
static bool is_unchanged(const struct known_stack *known, uintptr_t base)
{
	for (uint32_t i = 0; i < known->depth; i++)
		if (*(const uintptr_t *)(base + known->offsets[i]) != known->words[i])
			return false;
	return true;
}

__attribute__((noinline)) uint32_t stacks_take(struct stack_cache *cache, struct thread *thread,
					       struct stack_origin origin)
{
	const uintptr_t base = (uintptr_t)__builtin_frame_address(0);
	const struct stack_key key = { origin.caller, origin.locked_at,
				       origin.is_shallow ? 0 : base };
	size_t set =
		((key.caller ^ key.base << 16) * UINT64_C(0x9e3779b97f4a7c15) >> 40) % STACK_SETS;

	if (cache->start != thread->start) {
		cache->start = thread->start;
		memset(cache->keys, 0, sizeof cache->keys);
	}
	for (size_t way = 0; way < STACK_WAYS; way++) {
		const struct stack_key *held = &cache->keys[set][way];

		if (held->caller == key.caller && held->base == key.base &&
		    held->locked_at == key.locked_at &&
		    is_unchanged(&cache->stacks[set][way], key.base))
			return cache->stacks[set][way].frame;
	}
	if (!process_is_profiled())
		return 0;

	size_t way = cache->next_way[set]++ % STACK_WAYS;
	struct walk walk = { thread, origin, base, &cache->stacks[set][way] };
	signal_mask previous = mask_set(MASK_ALL);

	cpu_call_on_stack(walk_stack, &walk, thread_stacks_work_top(thread));
	cache->keys[set][way] = key;
	mask_set(previous);
	return walk.result->frame;
}

uint32_t stacks_of_one(uintptr_t address)
{
	static struct trace trace LARGE;

	trace.addresses[0] = address;
	trace.depth = 2;
	return frames_find(&trace);
}
