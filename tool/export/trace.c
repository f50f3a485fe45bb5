/* Chrome's trace format, for Perfetto: tracks for threads and CPUs, with marks and slow calls. */
#include <inttypes.h>

#include "tool/export/export.h"
#include "tool/latency/latency.h"
#include "tool/model/range.h"
#include "tool/sched/timeline.h"
#include "tool/util/json.h"

/* The CPUs are shown as the threads of a process that no real one can be taken for. */
#define CPU_PID UINT64_C(1000000000)

/* The same for the tracks of slow calls and of slices, among a process's threads. */
#define FIRST_SLICES_TID UINT64_C(1900000000)
#define FIRST_SLOW_TID UINT64_C(2000000000)

struct track {
	uint64_t pid, tid;
};

/* Two hosts may use the same ids, so each has a range of its own; Linux's ids are below this. */
#define IDS_OF_A_HOST UINT64_C(10000000)

static uint64_t id_on_host(const struct process *process, uint64_t id)
{
	uint64_t base = process->host_number * IDS_OF_A_HOST;

	return id + base + (base >= CPU_PID ? CPU_PID : 0);
}

static struct track track_of_thread(const struct profile *profile, uint32_t position)
{
	const struct thread *thread = &profile->threads.items[position];
	const struct process *process = process_of(profile, thread);

	return (struct track){ id_on_host(process, process->numbers[PROCESS_PID]),
			       id_on_host(process, thread->numbers[THREAD_TID]) };
}

static void open_event(struct json *json, const char *phase, const char *name, struct track track)
{
	json_open(json, NULL, '{');
	json_text(json, "ph", phase);
	json_text(json, "name", name);
	json_count(json, "pid", track.pid);
	json_count(json, "tid", track.tid);
}

static void put_name(struct json *json, const char *kind, struct track track, const char *name)
{
	open_event(json, "M", kind, track);
	json_open(json, "args", '{');
	json_text(json, "name", name);
	json_close(json, '}');
	json_close(json, '}');
}

static void open_span(struct json *json, const char *name, struct track track, uint64_t start,
		      uint64_t end)
{
	open_event(json, "X", name, track);
	json_number(json, "ts", (double)start / 1e3);
	json_number(json, "dur", (double)(end - start) / 1e3);
}

static void put_span(struct json *json, const char *name, struct track track, uint64_t start,
		     uint64_t end)
{
	open_span(json, name, track, start, end);
	json_close(json, '}');
}

static void put_threads(struct json *json, const struct profile *profile, uint64_t origin)
{
	EACH(process, profile->processes) {
		uint64_t pid = process->numbers[PROCESS_PID];
		char *name = profile->boot_times.count > 1
				     ? format_string("%s (%s, pid %" PRIu64 ")", process->name,
						     process->host, pid)
				     : format_string("%s", process->name);

		put_name(json, "process_name", (struct track){ id_on_host(process, pid), 0 }, name);
		free(name);
	}
	for (uint32_t i = 0; i < profile->threads.count; i++) {
		const struct thread *thread = &profile->threads.items[i];

		if (!thread->is_selected)
			continue;
		put_name(json, "thread_name", track_of_thread(profile, i), thread->name);
		EACH(mark, thread->marks) {
			open_event(json, "i", mark->label, track_of_thread(profile, i));
			json_text(json, "s", "t");
			json_number(json, "ts", (double)(mark->time - origin) / 1e3);
			json_close(json, '}');
		}
	}
}

static struct track track_of_cpu(struct json *json, struct index *named,
				 const struct profile *profile, const struct slice *slice)
{
	const struct process *process = process_of(profile, &profile->threads.items[slice->thread]);
	uint64_t pid = CPU_PID + (uint64_t)process->host_number * 100000;
	struct track track = { pid, pid + 1 + slice->cpu };
	size_t before = named->keys.count;

	if (index_add(named, track.pid, track.tid) == before) {
		char *cpu = format_string("CPU %" PRIu32, slice->cpu),
		     *cpus = format_string("CPUs of %s", process->host);

		put_name(json, "process_name", track, cpus);
		put_name(json, "thread_name", track, cpu);
		free(cpu);
		free(cpus);
	}
	return track;
}

static void put_slices(struct json *json, const struct timeline *timeline)
{
	const struct profile *profile = timeline->profile;
	struct index named = { 0 };

	EACH(slice, timeline->slices) {
		const struct thread *thread = &profile->threads.items[slice->thread];
		const struct slice *before = slice > timeline->slices.items ? slice - 1 : NULL;
		uint64_t start = slice->start;
		char name[48];

		/* A poll's CPU time can exceed its interval, but a track's spans must not cross. */
		if (before && before->thread == slice->thread && before->end > start)
			start = before->end < slice->end ? before->end : slice->end;
		snprintf(name, sizeof name, "on CPU %" PRIu32 "%s", slice->cpu,
			 timeline_is_sampled(thread) ? " (sampled)" : "");
		if (thread->is_selected)
			put_span(json, name, track_of_thread(profile, slice->thread), start,
				 slice->end);
		/* Sampled slices would overlap there. */
		if (!timeline_is_sampled(thread))
			put_span(json, thread->name, track_of_cpu(json, &named, profile, slice),
				 slice->start, slice->end);
	}
	index_free(&named);
}

/* A slice's running samples, and the function that has most of them. */
struct slice_work {
	double seconds, most_seconds;
	uint32_t function;
};

/* By slice, allocated. */
static struct slice_work *find_work(const struct profile *profile)
{
	struct slice_work *works = allocate(profile->slices.count, sizeof *works);
	LIST(double) sums = { 0 };
	struct index pairs = { 0 };

	EACH(sample, profile->samples) {
		if (sample->is_waiting || sample->slice >= profile->slices.count ||
		    sample->frame == NONE)
			continue;

		struct slice_work *work = &works[sample->slice];
		uint32_t function = AT(profile->frames, sample->frame)->at.function;
		double *sum = AT_OR_PUSH(sums, index_add(&pairs, sample->slice, function), 0);

		work->seconds += sample->seconds;
		if ((*sum += sample->seconds) > work->most_seconds)
			*work = (struct slice_work){ work->seconds, *sum, function };
	}
	index_free(&pairs);
	free(sums.items);
	return works;
}

/* Without a scheduler log, these show when each thread was busy, and mostly with what. */
static void put_time_slices(struct json *json, const struct profile *profile, uint64_t origin)
{
	struct ending {
		uint64_t moment;
		uint32_t slice;
	};
	LIST(struct ending) in_order = { 0 };
	struct slice_work *works = find_work(profile);
	uint64_t *ends = allocate(profile->threads.count, sizeof *ends);
	const struct stretch hull = range_hull(profile);

	for (uint32_t i = 0; i < profile->slices.count; i++)
		PUSH(in_order, (struct ending){ AT(profile->slices, i)->end, i });
	SORT_BY_KEY(in_order);
	EACH(each, in_order) {
		const struct time_slice *slice = AT(profile->slices, each->slice);
		const struct thread *thread = AT(profile->threads, slice->thread);
		struct track track = track_of_thread(profile, slice->thread);
		/* Slices may overlap, but spans on a track must not cross. */
		uint64_t start = greater(greater(slice->start, ends[slice->thread]),
					 greater(hull.start, origin));
		uint64_t end = lesser(slice->end, hull.end);

		if (!thread->is_selected || start >= end)
			continue;
		/* Slow calls have the thread's own track. */
		if (profile->timed.count > 0)
			track.tid = FIRST_SLICES_TID + slice->thread;
		if (profile->timed.count > 0 && !ends[slice->thread]) {
			char *name = format_string("CPU time of %s (tid %" PRIu64 ")", thread->name,
						   thread->numbers[THREAD_TID]);

			put_name(json, "thread_name", track, name);
			free(name);
		}
		ends[slice->thread] = end;

		const struct slice_work *work = &works[each->slice];
		char *name =
			work->most_seconds > 0
				? format_string("mostly %s",
						AT(profile->functions, work->function)->display)
				: format_string("no samples");

		open_span(json, name, track, start - origin, end - origin);
		json_open(json, "args", '{');
		json_number(json, "sampled_seconds", work->seconds);
		json_close(json, '}');
		json_close(json, '}');
		free(name);
	}
	free(in_order.items);
	free(works);
	free(ends);
}

static void put_preemptions(struct json *json, struct timeline *timeline)
{
	share_list shares = { 0 };

	EACH(preemption, timeline->waits) {
		if (preemption->wakeups ||
		    !timeline->profile->threads.items[preemption->thread].is_selected)
			continue;
		timeline_share_out(timeline, preemption, &shares);

		char *name = format_string("preempted by %s",
					   timeline->holders.items[shares.items[0].holder].name);

		put_span(json, name, track_of_thread(timeline->profile, preemption->thread),
			 preemption->start, preemption->end);
		free(name);
	}
	free(shares.items);
}

/* Spans on one track must not cross, so these get tracks of their own if there are any others. */
static void put_slow_calls(struct json *json, struct profile *profile)
{
	timing_list timings = latency_explain(profile);
	struct index tracks = { 0 };

	EACH(timing, timings) {
		EACH(call, timing->slowest) {
			struct track track = track_of_thread(profile, call->call->thread);

			if (timings.count > 1 || timeline_has_log(profile)) {
				char *name = format_string(
					"slow %s in %s (tid %" PRIu64 ")",
					latency_name(profile, timing),
					AT(profile->threads, call->call->thread)->name, track.tid);

				track.tid = FIRST_SLOW_TID + index_add(&tracks, call->call->thread,
								       (uintptr_t)timing);
				put_name(json, "thread_name", track, name);
				free(name);
			}
			open_span(json, latency_name(profile, timing), track, call->start,
				  call->start + call->ns);
			json_open(json, "args", '{');
			latency_put_cause(json, profile, call);
			json_close(json, '}');
			json_close(json, '}');
		}
	}
	index_free(&tracks);
	latency_free(&timings);
}

void export_trace(FILE *out, struct profile *profile, const struct summary *summary)
{
	struct timeline timeline = timeline_make(profile);
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_text(&json, "displayTimeUnit", "ms");
	json_open(&json, "otherData", '{');
	kernel_time_put_json(&json, "", profile, summary->time, summary->time, true);
	memory_use_put_json(&json, "memory", memory_use_of(profile));
	json_close(&json, '}');
	json_open(&json, "traceEvents", '[');
	put_threads(&json, profile, timeline.origin);
	put_slices(&json, &timeline);
	put_preemptions(&json, &timeline);
	if (!timeline_has_log(profile))
		put_time_slices(&json, profile, timeline.origin);
	put_slow_calls(&json, profile);
	json_close(&json, ']');
	json_close(&json, '}');
	timeline_free(&timeline);
}
