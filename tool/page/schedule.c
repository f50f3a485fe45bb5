#include "tool/page/schedule.h"

#include "tool/page/document.h"

/* As in model/schedule.js. */
enum { RUN_IS_FIRST = 1, RUN_IS_LAST = 2 };
enum { WAIT_PREEMPTED, WAIT_WOKEN, WAIT_POLLED };

/* A thread's time on a CPU, or waiting for one.  CPU is a position among the timeline's. */
struct spell {
	uint64_t start, end;
	uint32_t thread, cpu, kind;
};

typedef LIST(struct spell) spell_list;

static void add(spell_list *spells, struct timeline *timeline, struct spell spell)
{
	uint32_t process = AT(timeline->profile->threads, spell.thread)->process;
	const struct cpu_log *log = timeline_log_of(timeline, process, spell.cpu);

	spell.cpu = (uint32_t)(log - timeline->logs.items);
	PUSH(*spells, spell);
}

/* In order of time, so that the page can split them by thread or by CPU without sorting. */
static void put_spells(struct json *json, const char *key, spell_list spells)
{
	SORT_BY_KEY(spells);
	json_open(json, key, '{');
	PUT_COLUMN(json, "step", json_count, spell, spells,
		   spell->start - (spell > spells.items ? spell[-1].start : 0));
	PUT_COLUMN(json, "length", json_count, spell, spells, spell->end - spell->start);
	PUT_COLUMN(json, "thread", json_count, spell, spells, spell->thread);
	PUT_COLUMN(json, "cpu", json_count, spell, spells, spell->cpu);
	PUT_COLUMN(json, "kind", json_count, spell, spells, spell->kind);
	json_close(json, '}');
	free(spells.items);
}

static spell_list list_runs(struct timeline *timeline)
{
	spell_list runs = { 0 };

	EACH(slice, timeline->slices)
		add(&runs, timeline,
		    (struct spell){ slice->start, slice->end, slice->thread, slice->cpu,
				    (slice->is_first ? RUN_IS_FIRST : 0) |
					    (slice->is_last ? RUN_IS_LAST : 0) });
	return runs;
}

/* The waiting between two polls is put just after the first, as the running is before the second.
 */
static void add_polled_waits(spell_list *waits, struct timeline *timeline, uint32_t position)
{
	const struct thread *thread = AT(timeline->profile->threads, position);

	for (size_t i = 1; i < thread->polls.count; i++) {
		const struct poll *poll = AT(thread->polls, i), *before = poll - 1;
		uint64_t ns =
			poll->numbers[POLLED_RUNQUEUE_NS] - before->numbers[POLLED_RUNQUEUE_NS];
		uint64_t start = before->time - timeline->origin;

		if (ns > 0 && ns < INT64_MAX)
			add(waits, timeline,
			    (struct spell){ start, start + ns, position,
					    (uint32_t)poll->numbers[POLLED_CPU], WAIT_POLLED });
	}
}

static spell_list list_waits(struct timeline *timeline)
{
	spell_list waits = { 0 };

	EACH(wait, timeline->waits)
		add(&waits, timeline,
		    (struct spell){ wait->start, wait->end, wait->thread, wait->cpu,
				    wait->wakeups ? WAIT_WOKEN : WAIT_PREEMPTED });
	for (uint32_t i = 0; i < timeline->profile->threads.count; i++)
		add_polled_waits(&waits, timeline, i);
	return waits;
}

static const char *host_name(const struct profile *profile, uint64_t number)
{
	EACH(process, profile->processes)
		if (process->host_number == number)
			return process->host;
	return NULL;
}

static void put_cpus(struct json *json, const struct timeline *timeline)
{
	json_open(json, "cpus", '[');
	EACH(log, timeline->logs) {
		const struct index_key *key = AT(timeline->cpus.keys, log - timeline->logs.items);

		json_open(json, NULL, '{');
		json_count(json, "number", key->b);
		document_put_name(json, "host", host_name(timeline->profile, key->a));
		PUT_COLUMN(json, "seenAt", json_count, seen, log->sightings, seen->time);
		PUT_COLUMN(json, "seenPid", json_count, seen, log->sightings, seen->rival->pid);
		PUT_COLUMN(json, "seenName", document_put_name, seen, log->sightings,
			   seen->rival->name);
		json_close(json, '}');
	}
	json_close(json, ']');
}

/* Where switches were lost, the log does not say what the thread did. */
static void put_gaps(struct json *json, const struct timeline *timeline)
{
	const struct profile *profile = timeline->profile;

	json_open(json, "gaps", '[');
	EACH(thread, profile->threads) {
		for (size_t i = 1; i < thread->switches.count; i++) {
			const struct event *event = AT(thread->switches, i);

			if (event->kind != EVENT_GAP && event[-1].kind != EVENT_GAP)
				continue;
			json_open(json, NULL, '{');
			json_count(json, "thread", (uint64_t)(thread - profile->threads.items));
			json_number(json, "start", seconds_of(event[-1].time - timeline->origin));
			json_number(json, "end", seconds_of(event->time - timeline->origin));
			json_close(json, '}');
		}
	}
	json_close(json, ']');
}

void schedule_put(struct json *json, struct timeline *timeline)
{
	json_open(json, "schedule", '{');
	put_spells(json, "runs", list_runs(timeline));
	put_spells(json, "waits", list_waits(timeline));
	put_cpus(json, timeline);
	put_gaps(json, timeline);
	json_close(json, '}');
}
