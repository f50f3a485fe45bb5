#include "tool/schedule.h"

#include "tool/say.h"

bool schedule_has_log(const struct profile *profile)
{
	EACH(process, profile->processes)
		if (process->numbers[PROCESS_HAS_LOG])
			return true;
	return false;
}

void schedule_require_log(const struct profile *profile)
{
	if (!schedule_has_log(profile))
		fail("this profile has no scheduler log; make one with 'gmon run --sched -- "
		     "PROGRAM'");
}

struct cpu_log *schedule_log_of(struct schedule *schedule, uint32_t process, uint32_t cpu)
{
	uint32_t host = schedule->profile->processes.items[process].host_number;
	uint32_t position = index_add(&schedule->cpus, host, cpu);

	if (position == schedule->logs.count)
		PUSH(schedule->logs, (struct cpu_log){ 0 });
	return AT(schedule->logs, position);
}

static void add_slice(struct schedule *schedule, struct slice slice)
{
	const struct slice *before = schedule->slices.count ? LAST(schedule->slices) : NULL;
	const struct thread *thread = &schedule->profile->threads.items[slice.thread];

	if (slice.end < slice.start)
		slice.end = slice.start;
	slice.is_migration = before && before->thread == slice.thread && before->cpu != slice.cpu;
	PUSH(schedule->slices, slice);
	if (slice.end > schedule->length)
		schedule->length = slice.end;
	/* Polls are too coarse to say who had a CPU at a given moment. */
	if (!schedule_is_sampled(thread)) {
		struct cpu_log *log = schedule_log_of(schedule, thread->process, slice.cpu);

		PUSH(log->slices, slice);
	}
}

static uint64_t end_of_life(const struct schedule *schedule, const struct thread *thread)
{
	const uint64_t *process = process_of(schedule->profile, thread)->numbers;
	uint64_t ended = thread->numbers[THREAD_ENDED_NS];

	return process[PROCESS_STARTED_MONOTONIC_NS] - schedule->origin +
	       (ended < process[PROCESS_ELAPSED_NS] ? ended : process[PROCESS_ELAPSED_NS]);
}

static void add_switches(struct schedule *schedule, uint32_t position)
{
	const struct thread *thread = &schedule->profile->threads.items[position];

	for (size_t i = 0; i < thread->switches.count; i++) {
		const struct event *event = &thread->switches.items[i];
		const struct event *next = i + 1 < thread->switches.count ? event + 1 : NULL;
		uint64_t start = event->time - schedule->origin;
		uint64_t end = next ? next->time - schedule->origin : end_of_life(schedule, thread);

		/* Across a gap in the log, nothing is known of how long either state lasted. */
		if (end < start ||
		    (next && (next->kind == EVENT_GAP ||
			      (next->kind == EVENT_RUNS) == (event->kind == EVENT_RUNS))))
			end = start;
		if (event->kind == EVENT_RUNS)
			add_slice(schedule,
				  (struct slice){ .start = start,
						  .end = end,
						  .thread = position,
						  .cpu = event->value,
						  .ended_by = next && end > start ? next->kind
										  : EVENT_RUNS,
						  .is_first = i == 0,
						  .is_last = !next });
		else if (event->kind == EVENT_PREEMPTED)
			PUSH(schedule->waits,
			     (struct wait){ start, end, position, event->value, 0 });
	}
}

/* What lies between two readings of a thread's run-queue time. */
struct window {
	uint64_t preempted_ns, longest_sleep;
	struct wait wait;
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
static void add_wakeups(struct schedule *schedule, uint32_t position)
{
	const struct thread *thread = &schedule->profile->threads.items[position];
	uint64_t known = 0;
	size_t next = 1;

	EACH(reading, thread->runqueue) {
		struct window window = { .wait.thread = position };
		uint64_t waited = reading->total_ns > known ? reading->total_ns - known : 0;

		for (; next < thread->switches.count &&
		       thread->switches.items[next].time <= reading->time;
		     next++)
			widen(&window, &thread->switches.items[next - 1],
			      &thread->switches.items[next], schedule->origin);
		known = reading->total_ns;
		if (window.has_gap || !window.wait.wakeups || waited <= window.preempted_ns)
			continue;
		waited -= window.preempted_ns;
		window.wait.start = waited < window.wait.end ? window.wait.end - waited : 0;
		PUSH(schedule->waits, window.wait);
	}
}

/* The CPU time used between two polls is drawn just before the second, on the CPU that it saw. */
static void add_polls(struct schedule *schedule, uint32_t position)
{
	const struct thread *thread = &schedule->profile->threads.items[position];

	for (size_t i = 1; i < thread->polls.count; i++) {
		const struct poll *poll = &thread->polls.items[i], *before = poll - 1;
		uint64_t used = poll->numbers[POLLED_CPU_NS] - before->numbers[POLLED_CPU_NS];
		uint64_t end = poll->time - schedule->origin;

		if (used > 0 && used < INT64_MAX)
			add_slice(schedule,
				  (struct slice){ .start = used < end ? end - used : 0,
						  .end = end,
						  .thread = position,
						  .cpu = (uint32_t)poll->numbers[POLLED_CPU],
						  .ended_by = EVENT_RUNS });
	}
}

struct schedule schedule_make(struct profile *profile)
{
	struct schedule schedule = { .profile = profile, .origin = UINT64_MAX };

	EACH(process, profile->processes)
		if (process->numbers[PROCESS_STARTED_MONOTONIC_NS] < schedule.origin)
			schedule.origin = process->numbers[PROCESS_STARTED_MONOTONIC_NS];
	for (uint32_t i = 0; i < profile->threads.count; i++) {
		struct thread *thread = &profile->threads.items[i];

		SORT_BY_KEY(thread->marks);
		SORT_BY_KEY(thread->samples);
		SORT_BY_KEY(thread->polls);
		PUSH(schedule.holders,
		     (struct holder){ thread->name,
				      process_of(profile, thread)->numbers[PROCESS_PID],
				      thread->numbers[THREAD_TID], i });
		add_switches(&schedule, i);
		add_wakeups(&schedule, i);
		add_polls(&schedule, i);
	}
	EACH(rival, profile->rivals) {
		struct cpu_log *log = schedule_log_of(&schedule, rival->process, rival->cpu);

		PUSH(log->sightings, (struct sighting){ rival->time - schedule.origin, rival });
	}
	EACH(log, schedule.logs) {
		SORT_BY_KEY(log->slices);
		SORT_BY_KEY(log->sightings);
	}
	return schedule;
}

void schedule_free(struct schedule *schedule)
{
	EACH(log, schedule->logs) {
		free(log->slices.items);
		free(log->sightings.items);
	}
	free(schedule->logs.items);
	free(schedule->slices.items);
	free(schedule->waits.items);
	free(schedule->holders.items);
	index_free(&schedule->cpus);
	index_free(&schedule->outsiders);
}
