/* Why a slow call was slow, where its time went, and who had its CPU. */
#include <math.h>

#include "tool/latency/latency.h"
#include "tool/model/own_code.h"
#include "tool/sched/words.h"

/* A call that is no longer than the median by this factor has no excess to explain. */
#define LEAST_EXCESS 1.05

/* A page fault takes at least the first; a call too short for samples is given the second. */
#define QUICKEST_FAULT_NS 500.0
#define USUAL_FAULT_NS 2000.0

/* Less work than this need not have lost its CPU, however crowded that is. */
#define TIME_SLICE_NS 5e6

enum { SAMPLES_TO_JUDGE_FAULTS = 3, ROUGH_PART = 5, MOST_STRETCH = 8 };

const char *const latency_cause_names[CAUSES] = { "more work", "page faults", "blocked",
						  "waiting for a CPU", NULL };

static double seen_ns(const struct slow_call *call, bool is_blocked, bool only_in_faults)
{
	double ns = 0;

	EACH(stack, call->stacks)
		if (stack->is_blocked == is_blocked && (stack->is_in_fault || !only_in_faults))
			ns += (double)stack->ns;
	return ns;
}

static double fault_ns(const struct profile *profile, const struct explained_call *call)
{
	const uint64_t *process = AT(profile->processes, call->timed->process)->numbers;
	double faults = (double)call->call->numbers[SLOW_FAULTS],
	       seen = seen_ns(call->call, false, false);

	if (faults == 0 || !process[PROCESS_HAS_MODES] ||
	    seen < SAMPLES_TO_JUDGE_FAULTS * 1e9 / (double)process[PROCESS_RATE])
		return faults * USUAL_FAULT_NS;
	return fmax(faults * QUICKEST_FAULT_NS,
		    (double)call->running_ns * seen_ns(call->call, false, true) / seen);
}

/* The part that grew most over a usual call, which is taken to be made up as a quick one was. */
static enum cause find_cause(const struct profile *profile, const struct explained_call *call,
			     double median)
{
	const uint64_t *timed = call->timed->numbers, *numbers = call->call->numbers;
	double usual = (double)call->ns > LEAST_EXCESS * median ? median : 0;
	double usual_blocked = usual * fmin(1, (double)timed[TIMED_QUICK_BLOCKED_NS] /
						       fmax(1, (double)timed[TIMED_QUICK_NS]));
	double running = (double)call->running_ns - (usual - usual_blocked),
	       blocked = (double)call->blocked_ns - usual_blocked;
	double own = (double)(call->running_ns + call->blocked_ns),
	       stretch = (double)call->ns / fmax(own, 1);
	/* On a crowded CPU, more work brings more waiting.  The larger factor is the cause. */
	bool was_slow_anyway =
		own > TIME_SLICE_NS && stretch < MOST_STRETCH && own > stretch * median;

	if ((double)call->runqueue_ns > fmax(running, blocked) && !was_slow_anyway)
		return CAUSE_RUNQUEUE;
	if (blocked > running)
		return numbers[SLOW_MAJOR_FAULTS] > numbers[SLOW_SLEEPS] / 2 ? CAUSE_FAULTS
									     : CAUSE_BLOCKED;
	return 2 * fault_ns(profile, call) > running ? CAUSE_FAULTS : CAUSE_WORK;
}

static void split(const struct profile *profile, struct explained_call *call, double median)
{
	const uint64_t *numbers = call->call->numbers;

	call->cause = CAUSE_UNKNOWN;
	call->is_split = !numbers[SLOW_HAS_MOVED];
	if (!call->is_split)
		return;
	call->running_ns = numbers[SLOW_RUNNING_NS];
	call->runqueue_ns = numbers[SLOW_RUNQUEUE_NS];
	call->blocked_ns = call->ns - call->running_ns - call->runqueue_ns;
	call->is_rough = numbers[SLOW_UNSURE_NS] > call->ns / ROUGH_PART;
	call->is_doubtful = numbers[SLOW_UNSURE_NS] > call->ns / 2;
	call->cause = find_cause(profile, call, median);
}

/* The functions from FRAME out to ROOT, with the platform's outermost standing for all under it. */
static void list_functions(struct own_code *code, uint32_t frame, uint32_t root,
			   struct call_stack *stack)
{
	bool is_in_platform = true;

	for (; frame != NONE; frame = AT(code->profile->frames, frame)->caller) {
		uint32_t function = AT(code->profile->frames, frame)->at.function;

		is_in_platform &= !own_code_has(code, function);
		if (is_in_platform)
			stack->functions.count = 0;
		if (stack->functions.count == 0 || *LAST(stack->functions) != function)
			PUSH(stack->functions, function);
		if (function == root)
			break;
	}
}

static int compare_stacks(const void *left, const void *right)
{
	return ORDER(((const struct call_stack *)right)->ns, ((const struct call_stack *)left)->ns);
}

static bool are_alike(const struct call_stack *one, const struct call_stack *other)
{
	size_t same = 0;

	while (same < lesser(one->functions.count, other->functions.count) &&
	       one->functions.items[same] == other->functions.items[same])
		same++;
	return one->is_blocked == other->is_blocked &&
	       same == greater(one->functions.count, other->functions.count);
}

/* The kernel's totals are exact, so samples only share them out. */
static void find_stacks(struct own_code *code, struct explained_call *call, uint32_t root)
{
	const double seen[] = { seen_ns(call->call, false, false),
				seen_ns(call->call, true, false) };

	EACH(sample, call->call->stacks) {
		uint64_t whole = sample->is_blocked ? call->blocked_ns : call->running_ns;
		struct call_stack stack = { (double)whole * (double)sample->ns /
						    seen[sample->is_blocked],
					    .is_blocked = sample->is_blocked };
		size_t same = 0;

		list_functions(code, sample->frame, root, &stack);
		while (same < call->stacks.count && !are_alike(AT(call->stacks, same), &stack))
			same++;
		if (same == call->stacks.count) {
			PUSH(call->stacks, stack);
		} else {
			AT(call->stacks, same)->ns += stack.ns;
			free(stack.functions.items);
		}
	}
	SORT(call->stacks, compare_stacks);
}

/* A thread waits for a CPU where it was running; or where it was blocked, if no more was seen. */
static double time_under(const struct explained_call *call, uint32_t function)
{
	double under[2] = { 0 }, all[2] = { 0 };

	EACH(stack, call->stacks) {
		bool has_it = false;

		EACH(each, stack->functions)
			has_it |= *each == function;
		all[stack->is_blocked] += stack->ns;
		under[stack->is_blocked] += has_it ? stack->ns : 0;
	}

	bool queued_at = all[false] == 0;

	return under[false] + under[true] +
	       (double)call->runqueue_ns * under[queued_at] / fmax(all[queued_at], 1);
}

static uint32_t find_inside(struct own_code *code, const struct explained_call *call)
{
	uint32_t inside = NONE;
	double least = INFINITY;

	/* Of those with over half, a callee has no more than its caller, and is met first. */
	EACH(stack, call->stacks) {
		EACH(function, stack->functions) {
			double ns = time_under(call, *function);

			if (2 * ns > (double)call->ns && own_code_has(code, *function)) {
				inside = ns < least ? *function : inside;
				least = fmin(least, ns);
				break;
			}
		}
	}
	return inside;
}

static char *find_rival(struct timeline *timeline, const struct explained_call *call)
{
	LIST(uint64_t) by_holder = { 0 };
	share_list shares = { 0 };
	uint32_t best = NONE;

	EACH(wait, timeline->waits) {
		if (wait->thread != call->call->thread || wait->end <= call->start ||
		    wait->end > call->start + call->ns)
			continue;
		timeline_share_out(timeline, wait, &shares);
		EACH(share, shares) {
			while (by_holder.count <= share->holder)
				PUSH(by_holder, 0);
			*AT(by_holder, share->holder) += share->ns;
			if (best == NONE || *AT(by_holder, share->holder) > *AT(by_holder, best))
				best = share->holder;
		}
	}
	free(shares.items);
	free(by_holder.items);
	return best == NONE ? NULL : sched_describe_holder(AT(timeline->holders, best));
}

void latency_find_causes(struct profile *profile, timing_list *timings)
{
	bool has_log = timings->count && timeline_has_log(profile);
	struct timeline timeline = has_log ? timeline_make(profile) : (struct timeline){ 0 };
	struct own_code code = { .profile = profile };

	EACH(timing, *timings) {
		double median = latency_percentile(timing, 0.5);

		EACH(call, timing->slowest) {
			struct location at = call->call->caller;

			call->caller = (struct level){ at.function, naming_line(profile, at) };
			split(profile, call, median);
			call->is_usual = call->cause == CAUSE_WORK && timing->calls > 1 &&
					 (double)call->ns <= LEAST_EXCESS * median;
			find_stacks(&code, call, timing->label ? at.function : timing->function);
			call->inside = find_inside(&code, call);
			if (call->cause == CAUSE_RUNQUEUE ||
			    call->runqueue_ns > call->ns / ROUGH_PART)
				call->rival = find_rival(&timeline, call);
		}
	}
	own_code_free(&code);
	if (has_log)
		timeline_free(&timeline);
}
