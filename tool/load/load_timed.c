#include "tool/load/load_timed.h"

#include <string.h>

#include "tool/model/input.h"

/* Each is days or years, and keeps sums from overflowing. */
#define LONGEST_CALL_NS (UINT64_C(1) << 56)
#define MOST_IN_A_BUCKET (UINT64_C(1) << 48)

static const char *add_timed(struct loader *loader, const struct detail_item *item)
{
	struct timed_calls timed = { .process = loader->process };

	if (!loader_read_location(loader, &item->numbers[TIMED_MODULE], &timed.at))
		return "a timed function is in a module that is not there" CORRUPT;
	memcpy(timed.numbers, item->numbers, sizeof timed.numbers);
	timed.label = item->string_count ? input_string(item, 0) : NULL;
	PUSH(loader->profile->timed, timed);
	return NULL;
}

static const char *add_bucket(struct timed_calls *timed, const uint64_t *numbers)
{
	uint64_t low = numbers[BUCKET_LOW_NS], width = numbers[BUCKET_WIDTH_NS];

	if (low > LONGEST_CALL_NS || width == 0 || width > LONGEST_CALL_NS ||
	    numbers[BUCKET_CALLS] > MOST_IN_A_BUCKET)
		return "a count of timed calls is impossible" CORRUPT;
	if (numbers[BUCKET_CALLS])
		PUSH(timed->buckets,
		     (struct bucket){ low, low + width - 1, numbers[BUCKET_CALLS] });
	return NULL;
}

static const char *add_slow_call(struct loader *loader, struct timed_calls *timed,
				 const uint64_t *numbers)
{
	struct slow_call call = {
		.start = loader_process(loader)->numbers[PROCESS_STARTED_MONOTONIC_NS] +
			 numbers[SLOW_START_NS],
		.thread = loader_thread_for(loader, numbers[SLOW_THREAD]),
	};

	if (!loader_read_location(loader, &numbers[SLOW_CALLER_MODULE], &call.caller))
		return "a slow call comes from a module that is not there" CORRUPT;
	if (numbers[SLOW_START_NS] > LATEST_TIME || numbers[SLOW_NS] == 0 ||
	    numbers[SLOW_NS] > LONGEST_CALL_NS || numbers[SLOW_RUNNING_NS] > numbers[SLOW_NS] ||
	    numbers[SLOW_RUNQUEUE_NS] > numbers[SLOW_NS] - numbers[SLOW_RUNNING_NS])
		return "a slow call's times are impossible" CORRUPT;
	memcpy(call.numbers, numbers, sizeof call.numbers);
	PUSH(timed->slowest, call);
	return NULL;
}

static const char *add_stack(const struct loader *loader, struct timed_calls *timed,
			     const uint64_t *numbers)
{
	struct slow_stack stack = { .is_blocked = numbers[SLOW_STACK_IS_BLOCKED],
				    .is_in_fault = numbers[SLOW_STACK_MODE] == MODE_FAULT,
				    .ns = greater(lesser(numbers[SLOW_STACK_NS], LONGEST_CALL_NS),
						  1) };

	if (timed->slowest.count == 0 ||
	    !loader_read_frame_id(loader, numbers[SLOW_STACK_FRAME], &stack.frame) ||
	    stack.frame == NONE)
		return "a slow call's stack is not there" CORRUPT;

	struct slow_call *call = LAST(timed->slowest);

	PUSH(call->stacks, stack);
	return NULL;
}

const char *load_timed_item(struct loader *loader, const struct detail_item *item)
{
	struct timed_calls *timed =
		loader->profile->timed.count ? LAST(loader->profile->timed) : NULL;

	if (item->type == DETAIL_TIMED)
		return add_timed(loader, item);
	if (!timed || timed->process != loader->process)
		return "it has timed calls of no function" CORRUPT;
	if (item->type == DETAIL_BUCKET)
		return add_bucket(timed, item->numbers);
	if (item->type == DETAIL_SLOW_CALL)
		return add_slow_call(loader, timed, item->numbers);
	return add_stack(loader, timed, item->numbers);
}
