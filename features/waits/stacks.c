#include "features/waits/stacks.h"

#include "base/os/link.h"
#include "base/os/pages.h"
#include "base/process/lock.h"
#include "base/process/process.h"
#include "base/process/stub_areas.h"
#include "base/process/thread_stacks.h"
#include "features/detail/frames.h"

struct walk {
	uintptr_t base, innermost;
	struct known_stack *result;
};

/* Returns whether it reached the outermost frame. */
static bool follow(struct unwind *unwind, const struct walk *walk, struct trace *trace)
{
	struct known_stack *known = walk->result;

	while (known->depth < DEEPEST_STACK && unwind_step(unwind)) {
		bool is_ours = link_is_runtime_code(unwind->address) ||
			       stub_areas_part_at(unwind->address);
		uintptr_t offset = unwind->return_slot - walk->base;

		/* Those below the base are of this walk alone. */
		if (is_ours && known->depth == 0 && unwind->return_slot < walk->base)
			continue;
		/* What lies past a signal frame, or code without tables, cannot be checked later.
		 */
		if (offset > UINT32_MAX)
			return false;
		known->offsets[known->depth] = (uint32_t)offset;
		known->words[known->depth++] = *(const uintptr_t *)unwind->return_slot;
		if (!is_ours)
			trace->addresses[trace->depth++] = unwind->address;
	}
	return unwind->is_whole;
}

/* On the work stack.  cpu_call_on_stack() has left a frame record on the thread's own. */
static void walk_stack(void *argument)
{
	const struct walk *walk = argument;
	const uintptr_t *record = *(const uintptr_t **)__builtin_frame_address(0);
	struct unwind unwind;
	struct trace trace;

	unwind_start_at_copy(&unwind, record[1] - 1, (uintptr_t)(record + 2), NULL, 0, NULL);
	unwind.was_interrupted = unwind.in_plt_stub = false;
	registers_set(&unwind.registers, FRAME_POINTER, record[0]);
	trace.addresses[0] = walk->innermost;
	trace.depth = walk->innermost != 0;
	walk->result->depth = 0;
	if (!follow(&unwind, walk, &trace))
		trace.addresses[trace.depth++] = 0;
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
					       uintptr_t caller, bool adds_caller)
{
	uintptr_t base = (uintptr_t)__builtin_frame_address(0);
	size_t set = ((caller ^ base << 16) * UINT64_C(0x9e3779b97f4a7c15) >> 40) % STACK_SETS;

	for (size_t way = 0; way < STACK_WAYS; way++)
		if (cache->keys[set][way].caller == caller && cache->keys[set][way].base == base &&
		    is_unchanged(&cache->stacks[set][way], base))
			return cache->stacks[set][way].frame;
	if (!process_is_profiled())
		return 0;

	size_t way = cache->next_way[set]++ % STACK_WAYS;
	struct walk walk = { base, adds_caller ? caller : 0, &cache->stacks[set][way] };
	signal_mask previous = mask_set(MASK_ALL);

	cpu_call_on_stack(walk_stack, &walk, thread_stacks_work_top(thread));
	cache->keys[set][way] = (struct stack_key){ caller, base };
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
