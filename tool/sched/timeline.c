#include "tool/sched/timeline.h"

#include "tool/model/range.h"
#include "tool/util/say.h"

bool timeline_has_log(const struct profile *profile)
{
	EACH(process, profile->processes)
		if (process->numbers[PROCESS_HAS_LOG])
			return true;
	return false;
}

void timeline_require_log(const struct profile *profile)
{
	if (!timeline_has_log(profile))
		fail("this profile has no scheduler log; make one with 'gmon run --sched -- "
		     "PROGRAM'");
}

struct cpu_log *timeline_log_of(struct timeline *timeline, uint32_t process, uint32_t cpu)
{
	uint32_t host = timeline->profile->processes.items[process].host_number;
	uint32_t position = index_add(&timeline->cpus, host, cpu);

	if (position == timeline->logs.count)
		PUSH(timeline->logs, (struct cpu_log){ 0 });
	return AT(timeline->logs, position);
}

/* Cut a span down to the chosen part of the run.  Returns false if it is outside. */
static bool clip(const struct timeline *timeline, uint64_t *start, uint64_t *end)
{
	struct stretch hull = range_hull(timeline->profile);

	if (!timeline->profile->range.words)
		return true;
	if (*start < hull.start - timeline->origin)
		*start = hull.start - timeline->origin;
	if (*end > hull.end - timeline->origin)
		*end = hull.end - timeline->origin;
	return *start <= *end;
}

static void add_wait(struct timeline *timeline, struct cpu_wait wait)
{
	if (clip(timeline, &wait.start, &wait.end))
		PUSH(timeline->waits, wait);
}

static void add_slice(struct timeline *timeline, struct slice slice)
{
	const struct slice *before = timeline->slices.count ? LAST(timeline->slices) : NULL;
	const struct thread *thread = &timeline->profile->threads.items[slice.thread];

	if (slice.end < slice.start)
		slice.end = slice.start;
	if (!clip(timeline, &slice.start, &slice.end))
		return;
	slice.is_migration = before && before->thread == slice.thread && before->cpu != slice.cpu;
	PUSH(timeline->slices, slice);
	if (slice.end > timeline->length)
		timeline->length = slice.end;
	/* Polls are too coarse to say who had a CPU at a given moment. */
	if (!timeline_is_sampled(thread)) {
		struct cpu_log *log = timeline_log_of(timeline, thread->process, slice.cpu);

		PUSH(log->slices, slice);
	}
}

static uint64_t end_of_life(const struct timeline *timeline, const struct thread *thread)
{
	const uint64_t *process = process_of(timeline->profile, thread)->numbers;
	uint64_t ended = thread->numbers[THREAD_ENDED_NS];

	return process[PROCESS_STARTED_MONOTONIC_NS] - timeline->origin +
	       (ended < process[PROCESS_ELAPSED_NS] ? ended : process[PROCESS_ELAPSED_NS]);
}

static void add_switches(struct timeline *timeline, uint32_t position)
{
	const struct thread *thread = &timeline->profile->threads.items[position];

	for (size_t i = 0; i < thread->switches.count; i++) {
		const struct event *event = &thread->switches.items[i];
		const struct event *next = i + 1 < thread->switches.count ? event + 1 : NULL;
		uint64_t start = event->time - timeline->origin;
		uint64_t end = next ? next->time - timeline->origin : end_of_life(timeline, thread);

		/* Across a gap in the log, nothing is known of how long either state lasted. */
		if (end < start ||
		    (next && (next->kind == EVENT_GAP ||
			      (next->kind == EVENT_RUNS) == (event->kind == EVENT_RUNS))))
			end = start;
		if (event->kind == EVENT_RUNS)
			add_slice(timeline,
				  (struct slice){ .start = start,
						  .end = end,
						  .thread = position,
						  .cpu = event->value,
						  .ended_by = next && end > start ? next->kind
										  : EVENT_RUNS,
						  .is_first = i == 0,
						  .is_last = !next });
		else if (event->kind == EVENT_PREEMPTED)
			add_wait(timeline,
				 (struct cpu_wait){ start, end, position, event->value, 0 });
	}
}

/* What lies between two readings of a thread's run-queue time. */
struct window {
	uint64_t preempted_ns, longest_sleep;
	struct cpu_wait wait;
	bool has_gap;
};

static void widen(struct window *window, const struct event *before, const struct event *event,
		  uint64_t origin)
{
	uint64_t away = event->time - before->time;

	window->has_gap |= event->kind == EVENT_GAP || event->time < before->time;
	if (event->kind == EVENT_RUNS && before->kind == EVENT_PREEMPTED)
		window->preempted_ns += away;
	if (event->kind != EVENT_RUNS || before->kind != EVENT_BLOCKS)
		return;
	window->wait.wakeups++;
	if (away >= window->longest_sleep) {
		window->longest_sleep = away;
		window->wait.end = event->time - origin;
		window->wait.cpu = event->value;
	}
}

/* The run-queue time that preemptions do not explain was spent after waking. */
static void add_wakeups(struct timeline *timeline, uint32_t position)
{
	const struct thread *thread = &timeline->profile->threads.items[position];
	uint64_t known = 0;
	size_t next = 1;

	EACH(reading, thread->runqueue) {
		struct window window = { .wait.thread = position };
		uint64_t waited = reading->total_ns > known ? reading->total_ns - known : 0;

		for (; next < thread->switches.count &&
		       thread->switches.items[next].time <= reading->time;
		     next++)
			widen(&window, &thread->switches.items[next - 1],
			      &thread->switches.items[next], timeline->origin);
		known = reading->total_ns;
		if (window.has_gap || !window.wait.wakeups || waited <= window.preempted_ns)
			continue;
		waited -= window.preempted_ns;
		window.wait.start = waited < window.wait.end ? window.wait.end - waited : 0;
		add_wait(timeline, window.wait);
	}
}

/* The CPU time used between two polls is drawn just before the second, on the CPU that it saw. */
static void add_polls(struct timeline *timeline, uint32_t position)
{
	const struct thread *thread = &timeline->profile->threads.items[position];

	for (size_t i = 1; i < thread->polls.count; i++) {
		const struct poll *poll = &thread->polls.items[i], *before = poll - 1;
		uint64_t used = poll->numbers[POLLED_CPU_NS] - before->numbers[POLLED_CPU_NS];
		uint64_t end = poll->time - timeline->origin;

		if (used > 0 && used < INT64_MAX)
			add_slice(timeline,
				  (struct slice){ .start = used < end ? end - used : 0,
						  .end = end,
						  .thread = position,
						  .cpu = (uint32_t)poll->numbers[POLLED_CPU],
						  .ended_by = EVENT_RUNS });
	}
}

struct timeline timeline_make(struct profile *profile)
{
	struct timeline timeline = { .profile = profile, .origin = profile_origin(profile) };

	for (uint32_t i = 0; i < profile->threads.count; i++) {
		struct thread *thread = &profile->threads.items[i];

		SORT_BY_KEY(thread->marks);
		SORT_BY_KEY(thread->samples);
		SORT_BY_KEY(thread->polls);
		PUSH(timeline.holders,
		     (struct holder){ thread->name,
				      process_of(profile, thread)->numbers[PROCESS_PID],
				      thread->numbers[THREAD_TID], i });
		add_switches(&timeline, i);
		add_wakeups(&timeline, i);
		add_polls(&timeline, i);
	}
	EACH(rival, profile->rivals) {
		struct cpu_log *log = timeline_log_of(&timeline, rival->process, rival->cpu);

		PUSH(log->sightings, (struct sighting){ rival->time - timeline.origin, rival });
	}
	EACH(log, timeline.logs) {
		SORT_BY_KEY(log->slices);
		SORT_BY_KEY(log->sightings);
	}
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	EACH(log, timeline->logs) {
		free(log->slices.items);
		free(log->sightings.items);
	}
	free(timeline->logs.items);
	free(timeline->slices.items);
	free(timeline->waits.items);
	free(timeline->holders.items);
	index_free(&timeline->cpus);
	index_free(&timeline->outsiders);
}
