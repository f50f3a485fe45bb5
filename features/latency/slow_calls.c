#include "features/latency/slow_calls.h"

#include "base/os/link.h"
#include "base/os/pages.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/util/bounds.h"
#include "features/detail/history.h"
#include "features/detail/slices.h"
#include "features/latency/fast_clock.h"
#include "libgmon/output/call_totals.h"
#include "profil/collect/samples.h"
#include "profil/unwind/unwind.h"

enum { MOST_SLOW_CALLS = 32, RUNNING_STACKS = 48, BLOCKED_STACKS = 16 };

/* A cut of the thread's slices takes microseconds, so only a call of this length gets one. */
#define WORTH_A_CUT_NS NS_PER_MS

/* Even in a hurry, the sampler would seldom see a shorter call. */
#define WORTH_A_LOOK_NS (NS_PER_MS / 2)

struct slow_call {
	uint64_t numbers[SLOW_NUMBERS]; /* all 0 if there is none */
	size_t stack_count;
	struct recent_sample stacks[RUNNING_STACKS + BLOCKED_STACKS];
};

/* By timer, each in no order. */
static PER_PROCESS struct slow_call **lists;
static PER_PROCESS _Atomic int64_t blocked_ns;

#define LIST_SIZE (MOST_SLOW_CALLS * sizeof(struct slow_call))

static struct slow_call *list_for(uint32_t timer)
{
	if (!lists && !(lists = pages_allocate(MOST_TIMERS * sizeof(struct slow_call *))))
		return NULL;
	if (!lists[timer])
		lists[timer] = pages_allocate(LIST_SIZE);
	return lists[timer];
}

/* The list fills from its start, and the pages after that stay untouched. */
static struct slow_call *quickest_in(struct slow_call *list)
{
	struct slow_call *quickest = list;

	for (size_t i = 1; i < MOST_SLOW_CALLS && quickest->numbers[SLOW_NS]; i++)
		if (list[i].numbers[SLOW_NS] < quickest->numbers[SLOW_NS])
			quickest = &list[i];
	return quickest;
}

static void find_stacks(struct slow_call *slow, const struct recorder *recorder, int64_t start)
{
	int64_t end = start + (int64_t)slow->numbers[SLOW_NS];
	size_t running = recent_samples_choose(&recorder->recent, false, start, end, slow->stacks,
					       RUNNING_STACKS);

	slow->stack_count = running + recent_samples_choose(&recorder->recent, true, start, end,
							    slow->stacks + running, BLOCKED_STACKS);
}

static void learn_from(const uint64_t *numbers, struct timer *timer)
{
	uint64_t ns = numbers[SLOW_NS],
		 blocked = ns - numbers[SLOW_RUNNING_NS] - numbers[SLOW_RUNQUEUE_NS];

	/* This hurries the sampler, so a sleep that may have come before the call will not do. */
	if (ns >= WORTH_A_LOOK_NS && 2 * blocked > ns + 2 * numbers[SLOW_UNSURE_NS])
		blocked_ns = (int64_t)ns;
	if (!timer->quick_ns || ns < timer->quick_ns) {
		timer->quick_ns = ns;
		timer->quick_blocked_ns = blocked;
	}
}

/* So that the call's counts stay apart from later ones, and its thread from others that end. */
static void cut(const struct recorder *recorder, int64_t ns, int64_t now)
{
	const struct thread *thread = recorder->lease.thread;
	bool is_worth_it = ns >= WORTH_A_CUT_NS && !slices_are_full();

	if (is_worth_it)
		call_totals_drain(thread, clock_read_thread(0, THREAD_CPU), now);
	if (is_worth_it || history_in(thread)->lasting_cuts == 0)
		history_make_cut_last(thread);
}

/* The runtime stands in front of some functions, and the program's call is the one before that. */
static uintptr_t find_caller(const struct open_call *call, const uintptr_t *frame_record)
{
	enum { MOST_OWN_FRAMES = 16 };
	struct unwind unwind;

	if (link_is_runtime_code(call->return_address - 1)) {
		unwind_start_at_record(&unwind, frame_record);
		for (int i = 0; i < MOST_OWN_FRAMES && unwind_step(&unwind); i++)
			if (!link_is_runtime_code(unwind.address))
				return unwind.address;
	}
	return call->return_address - 1;
}

void slow_calls_add(void *argument)
{
	const struct ended_call *ended = argument;
	const struct open_call *call = ended->call;
	struct thread *thread = ended->recorder->lease.thread;
	struct slow_call *list = list_for(call->timer), *slow = list ? quickest_in(list) : NULL;

	if (!slow) {
		losses_add(LOSS_DETAIL, 1);
		timers[call->timer].slow_ns = ended->ns;
		return;
	}
	if (ended->ns <= (int64_t)slow->numbers[SLOW_NS])
		return;

	int64_t now = clock_now(), start = now - (fast_clock_now() - call->start);
	place caller =
		modules_place(find_caller(call, *(const uintptr_t **)__builtin_frame_address(0)));

	*slow = (struct slow_call){ .numbers = {
					    [SLOW_THREAD] = thread->id,
					    [SLOW_START_NS] =
						    positive(start - call_totals.started_at),
					    [SLOW_NS] = (uint64_t)ended->ns,
					    [SLOW_CALLER_MODULE] = place_module(caller),
					    [SLOW_CALLER_ADDRESS] = place_address(caller),
					    [SLOW_HAS_MOVED] = call->thread != thread->id,
				    } };
	samples_collect_thread(thread);
	if (call->thread == thread->id) {
		readings_split(slow->numbers, call->start, &call->before,
			       &ended->recorder->lease.reading);
		find_stacks(slow, ended->recorder, start);
		learn_from(slow->numbers, &timers[call->timer]);
	}
	cut(ended->recorder, ended->ns, now);
	timers[call->timer].slow_ns = (int64_t)quickest_in(list)->numbers[SLOW_NS];
}

int64_t slow_calls_blocked_ns(void)
{
	return blocked_ns;
}

void slow_calls_put(struct detail_writer *writer, uint32_t timer)
{
	const struct slow_call *list = lists ? lists[timer] : NULL;

	for (size_t i = 0; list && i < MOST_SLOW_CALLS && list[i].numbers[SLOW_NS]; i++) {
		detail_put(writer, DETAIL_SLOW_CALL, list[i].numbers, SLOW_NUMBERS, NULL, 0);
		for (size_t j = 0; j < list[i].stack_count; j++) {
			const struct recent_sample *stack = &list[i].stacks[j];
			const uint64_t numbers[SLOW_STACK_NUMBERS] = {
				stack->frame, stack->is_blocked, (uint64_t)stack->ns, stack->mode
			};

			detail_put(writer, DETAIL_SLOW_STACK, numbers, SLOW_STACK_NUMBERS, NULL, 0);
		}
	}
}

void slow_calls_clear(void)
{
	for (uint32_t timer = 1; timer <= timers_count(); timer++)
		if (lists && lists[timer])
			pages_discard(lists[timer], LIST_SIZE);
	blocked_ns = 0;
}
