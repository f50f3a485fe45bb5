#include "tool/sched/timeline.h"

#include "tool/model/range.h"
#include "tool/model/spells.h"
#include "tool/model/wakeups.h"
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

	return AT_OR_PUSH(timeline->logs, index_add(&timeline->cpus, host, cpu),
			  (struct cpu_log){ 0 });
}

/* Cut a span down to the chosen part of the run.  Returns false if it is outside. */
static bool clip(const struct timeline *timeline, uint64_t *start, uint64_t *end)
{
	struct stretch hull = range_hull(timeline->profile);

	if (!timeline->profile->range.words)
		return true;

	uint64_t from = hull.start - timeline->origin, to = hull.end - timeline->origin;

	/* One that only touches an edge is outside, as it is for gmon sched. */
	if (*start >= to || (*start < from && *end <= from))
		return false;
	*start = greater(*start, from);
	*end = lesser(*end, to);
	return true;
}

static void add_wait(struct timeline *timeline, wait_list *waits, struct cpu_wait wait)
{
	if (clip(timeline, &wait.start, &wait.end))
		PUSH(*waits, wait);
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

static void add_switches(struct timeline *timeline, uint32_t position)
{
	const struct thread *thread = &timeline->profile->threads.items[position];
	struct stretch life = profile_life_of(timeline->profile, thread);

	for (size_t i = 0; i < thread->switches.count; i++) {
		const struct event *event = &thread->switches.items[i];
		const struct event *next = i + 1 < thread->switches.count ? event + 1 : NULL;
		uint64_t start = event->time - timeline->origin;
		uint64_t end = (next ? next->time : life.end) - timeline->origin;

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
			add_wait(timeline, &timeline->waits,
				 (struct cpu_wait){ start, end, position, event->value, 0 });
	}
}

static void add_wakeups(struct timeline *timeline, uint32_t position)
{
	wakeup_list waits =
		wakeups_find(timeline->profile, AT(timeline->profile->threads, position));

	EACH(wait, waits)
		if (wait->wakeups)
			add_wait(timeline, &timeline->waits,
				 (struct cpu_wait){ wait->start - timeline->origin,
						    wait->end - timeline->origin, position,
						    wait->cpu, wait->wakeups });
	free(waits.items);
}

/* Each spell is drawn on the CPU that the next poll saw. */
static void add_polls(struct timeline *timeline, uint32_t position)
{
	const struct thread *thread = &timeline->profile->threads.items[position];
	spell_list spells = spells_in_polls(thread);

	EACH(spell, spells) {
		size_t next = lesser(RANK(thread->polls, spell->start), thread->polls.count - 1);
		uint32_t cpu = (uint32_t)AT(thread->polls, next)->numbers[POLLED_CPU];
		uint64_t end = spell->end - timeline->origin, start = end - spell->cpu_ns;

		if (spell->runqueue_ns > 0)
			add_wait(timeline, &timeline->polled_waits,
				 (struct cpu_wait){ start - spell->runqueue_ns, start, position,
						    cpu, 0 });
		if (spell->cpu_ns > 0)
			add_slice(timeline, (struct slice){ .start = start,
							    .end = end,
							    .thread = position,
							    .cpu = cpu,
							    .ended_by = EVENT_RUNS });
	}
	free(spells.items);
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
	free(timeline->polled_waits.items);
	free(timeline->holders.items);
	index_free(&timeline->cpus);
	index_free(&timeline->outsiders);
}
