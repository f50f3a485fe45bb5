#include "tool/schedule.h"

#include "tool/say.h"

/* The two halves of one context switch are logged no further apart than this. */
#define SAME_SWITCH_NS UINT64_C(10000)

struct sighting {
	uint64_t time;
	const struct rival *rival;
};

struct cpu_log {
	slice_list slices; /* by time */
	LIST(struct sighting) sightings;
};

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

/* Everything that is sorted here begins with its time. */
static int compare_times(const void *left, const void *right)
{
	return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static struct cpu_log *log_of(struct schedule *schedule, uint32_t process, uint32_t cpu)
{
	uint32_t host = index_add_string(&schedule->hosts, 0,
					 schedule->profile->processes.items[process].host);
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
		struct cpu_log *log = log_of(schedule, thread->process, slice.cpu);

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
				  (struct slice){ start, end, position, event->value,
						  next && end > start ? next->kind : EVENT_RUNS,
						  false });
		else if (event->kind == EVENT_PREEMPTED)
			PUSH(schedule->preemptions,
			     (struct preemption){ start, end, position, event->value });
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
				  (struct slice){ used < end ? end - used : 0, end, position,
						  (uint32_t)poll->numbers[POLLED_CPU], EVENT_RUNS,
						  false });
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

		SORT(thread->marks, compare_times);
		SORT(thread->samples, compare_times);
		SORT(thread->polls, compare_times);
		PUSH(schedule.holders,
		     (struct holder){ thread->name,
				      process_of(profile, thread)->numbers[PROCESS_PID],
				      thread->numbers[THREAD_TID], i });
		add_switches(&schedule, i);
		add_polls(&schedule, i);
	}
	EACH(rival, profile->rivals) {
		struct cpu_log *log = log_of(&schedule, rival->process, rival->cpu);

		PUSH(log->sightings, (struct sighting){ rival->time - schedule.origin, rival });
	}
	EACH(log, schedule.logs) {
		SORT(log->slices, compare_times);
		SORT(log->sightings, compare_times);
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
	free(schedule->preemptions.items);
	free(schedule->holders.items);
	index_free(&schedule->hosts);
	index_free(&schedule->cpus);
	index_free(&schedule->outsiders);
}

/* Whoever outside the run took the CPU at TIME: by name if the log saw that very switch. */
static uint32_t outsider_at(struct schedule *schedule, const struct cpu_log *log, uint64_t time)
{
	size_t rank = RANK(log->sightings, time + SAME_SWITCH_NS);
	const struct sighting *seen = rank ? &log->sightings.items[rank - 1] : NULL;
	struct holder holder = { "another process", 0, 0, NONE };

	if (seen && seen->time + SAME_SWITCH_NS >= time) {
		holder.pid = seen->rival->pid;
		holder.name = *seen->rival->name ? seen->rival->name : holder.name;
	}

	size_t position = schedule->profile->threads.count +
			  index_add_string(&schedule->outsiders, (uint32_t)holder.pid, holder.name);

	if (position == schedule->holders.count)
		PUSH(schedule->holders, holder);
	return (uint32_t)position;
}

void schedule_share_out(struct schedule *schedule, const struct preemption *preemption,
			share_list *shares)
{
	const struct thread *victim = &schedule->profile->threads.items[preemption->thread];
	const struct cpu_log *log = log_of(schedule, victim->process, preemption->cpu);
	uint64_t at = preemption->start;

	shares->count = 0;
	for (size_t i = at ? RANK(log->slices, at - 1) : 0;
	     i < log->slices.count && log->slices.items[i].start < preemption->end; i++) {
		const struct slice *slice = &log->slices.items[i];
		uint64_t end = slice->end < preemption->end ? slice->end : preemption->end;

		if (slice->thread == preemption->thread || end < at)
			continue;
		if (slice->start > at + SAME_SWITCH_NS) {
			PUSH(*shares,
			     (struct share){ outsider_at(schedule, log, at), slice->start - at });
			at = slice->start;
		}
		PUSH(*shares, (struct share){ slice->thread, end - at });
		at = end;
	}
	if (shares->count == 0 || preemption->end > at + SAME_SWITCH_NS)
		PUSH(*shares, (struct share){ outsider_at(schedule, log, at), 0 });
	LAST(*shares)->ns += preemption->end - at;
}
