/* The Firefox Profiler's processed format: a track for each thread, with samples and markers. */

#include <inttypes.h>
#include <math.h>

#include "tool/export/export.h"
#include "tool/export/firefox_meta.h"
#include "tool/latency/latency.h"
#include "tool/sched/timeline.h"

/* Samples that are in no log are cut into about this many rows at most, besides one for each. */
enum { MOST_UNTIMED_ROWS = 200000 };

/* Times are milliseconds since the run's first process started. */
struct row {
	double time, weight;
	uint32_t stack;
	bool is_waiting;
};

typedef LIST(struct row) row_list;

struct stack_total {
	double moments;
	struct time time;
};

enum state { RUNNING, RUNNABLE, BLOCKED, MARK, SLOW_CALL };

struct marker {
	uint64_t start, end;
	enum state state;
	uint32_t cpu;	  /* or NONE */
	const char *text; /* a label or a function's name, or who took the CPU; or NULL */
	const struct explained_call *call;
};

typedef LIST(struct marker) marker_list;

struct track {
	row_list timed, untimed;
	marker_list markers;
};

/* The samples of a slice are laid along it, each taking its share. */
struct slice_fill {
	double all, laid;
};

struct writer {
	struct firefox firefox;
	struct profile *profile;
	struct timeline timeline;
	timing_list timings;
	struct track *tracks;	  /* by thread */
	struct slice_fill *fills; /* by slice, in seconds */
	struct index ids;
	LIST(uint32_t) uses_of_id;
};

static double milliseconds(uint64_t ns)
{
	return (double)ns / 1e6;
}

static double process_start(const struct writer *writer, const struct process *process)
{
	return milliseconds(process->numbers[PROCESS_STARTED_MONOTONIC_NS] -
			    writer->timeline.origin);
}

static double thread_start(const struct writer *writer, const struct thread *thread)
{
	return process_start(writer, process_of(writer->profile, thread)) +
	       milliseconds(thread->numbers[THREAD_STARTED_NS]);
}

static void add_untimed(struct writer *writer, const struct sample *sample, double longest)
{
	row_list *rows = &writer->tracks[sample->thread].untimed;
	uint32_t stack =
		firefox_stack(&writer->firefox, sample->frame, sample->is_waiting, sample->mode);
	size_t pieces = (size_t)ceil(sample->seconds * 1e3 / longest - 1e-6);
	const struct time_slice *slice = AT(writer->profile->slices, sample->slice);
	struct slice_fill *fill = &writer->fills[sample->slice];

	for (size_t i = 0; i < pieces; i++) {
		double seconds = sample->seconds / (double)pieces;
		double share = (fill->laid + seconds / 2) / fill->all;

		fill->laid += seconds;
		PUSH(*rows, (struct row){ milliseconds(slice->start - writer->timeline.origin) +
						  share * milliseconds(slice->end - slice->start),
					  seconds * 1e3, stack, sample->is_waiting });
	}
}

static void add_timed(struct writer *writer, row_list *rows, const struct event *event,
		      const struct stack_total *total)
{
	for (enum cpu_mode mode = MODE_USER; mode < CPU_MODES; mode++) {
		double seconds = time_in_mode(total->time, mode);

		if (seconds > 0)
			PUSH(*rows,
			     (struct row){
				     milliseconds(event->time - writer->timeline.origin),
				     seconds * 1e3 / total->moments,
				     firefox_stack(&writer->firefox, event->value, false, mode),
				     false });
	}
}

static int compare_rows(const void *left, const void *right)
{
	return ORDER(((const struct row *)left)->time, ((const struct row *)right)->time);
}

/*
 * The log has the moments of the running samples but not their weights or modes.  So each stack's
 * time is shared among its moments, which makes every total equal the report's.
 */
static void add_samples(struct writer *writer, double all_seconds)
{
	const struct profile *profile = writer->profile;
	double longest = 1e3 * fmax(1 / (double)profile->rate, all_seconds / MOST_UNTIMED_ROWS);
	struct index logged = { 0 };
	LIST(struct stack_total) totals = { 0 };

	for (uint32_t i = 0; i < profile->threads.count; i++) {
		EACH(event, profile->threads.items[i].samples) {
			uint32_t position = index_add(&logged, i, event->value);

			AT_OR_PUSH(totals, position, (struct stack_total){ 0 })->moments++;
		}
	}
	EACH(sample, profile->samples)
		writer->fills[sample->slice].all += sample->seconds;
	EACH(sample, profile->samples) {
		uint32_t position = sample->is_waiting
					    ? NONE
					    : index_find(&logged, sample->thread, sample->frame);

		if (position == NONE)
			add_untimed(writer, sample, longest);
		else
			time_add(&AT(totals, position)->time, time_of(sample));
	}
	for (uint32_t i = 0; i < profile->threads.count; i++) {
		SORT(writer->tracks[i].untimed, compare_rows);
		EACH(event, profile->threads.items[i].samples)
			add_timed(writer, &writer->tracks[i].timed, event,
				  AT(totals, index_find(&logged, i, event->value)));
	}
	index_free(&logged);
	free(totals.items);
}

static void add_marker(struct writer *writer, uint32_t thread, struct marker marker)
{
	if (marker.end > marker.start || marker.state == MARK)
		PUSH(writer->tracks[thread].markers, marker);
}

struct wakeups {
	struct index by_next_run;
	LIST(uint64_t) times;
};

/* A sleep ends when the thread is woken, which may be some time before it gets a CPU. */
static void add_sleep(struct writer *writer, const struct slice *before, const struct slice *after,
		      const struct wakeups *wakeups)
{
	uint32_t position = index_find(&wakeups->by_next_run, after->thread, after->start);
	uint64_t woken = position == NONE ? after->start : *AT(wakeups->times, position);

	woken = woken > before->end ? woken : before->end;
	add_marker(writer, after->thread,
		   (struct marker){ before->end, woken, BLOCKED, NONE, NULL, NULL });
	add_marker(writer, after->thread,
		   (struct marker){ woken, after->start, RUNNABLE, after->cpu, NULL, NULL });
}

static void add_markers(struct writer *writer)
{
	struct timeline *timeline = &writer->timeline;
	struct wakeups wakeups = { 0 };
	share_list shares = { 0 };

	EACH(wait, timeline->waits) {
		if (!wait->wakeups) {
			timeline_share_out(timeline, wait, &shares);
			add_marker(
				writer, wait->thread,
				(struct marker){ wait->start, wait->end, RUNNABLE, wait->cpu,
						 AT(timeline->holders, AT(shares, 0)->holder)->name,
						 NULL });
		} else if (index_add(&wakeups.by_next_run, wait->thread, wait->end) ==
			   wakeups.times.count) {
			PUSH(wakeups.times, wait->start);
		}
	}
	EACH(slice, timeline->slices) {
		add_marker(writer, slice->thread,
			   (struct marker){ slice->start, slice->end, RUNNING, slice->cpu, NULL,
					    NULL });
		if (slice->ended_by == EVENT_BLOCKS && slice != LAST(timeline->slices) &&
		    slice[1].thread == slice->thread)
			add_sleep(writer, slice, slice + 1, &wakeups);
	}
	EACH(timing, writer->timings)
		EACH(call, timing->slowest)
			add_marker(writer, call->call->thread,
				   (struct marker){ call->start, call->start + call->ns, SLOW_CALL,
						    NONE, latency_name(writer->profile, timing),
						    call });
	for (uint32_t i = 0; i < writer->profile->threads.count; i++) {
		EACH(mark, writer->profile->threads.items[i].marks)
			add_marker(writer, i,
				   (struct marker){ mark->time - timeline->origin, 0, MARK, NONE,
						    mark->label, NULL });
		SORT_BY_KEY(writer->tracks[i].markers);
	}
	index_free(&wakeups.by_next_run);
	free(wakeups.times.items);
	free(shares.items);
}

static void put_rows(struct json *json, const row_list *rows)
{
	json_open(json, "samples", '{');
	json_count(json, "length", rows->count);
	json_text(json, "weightType", "tracing-ms");
	PUT_COLUMN(json, "stack", json_number, row, *rows, row->stack);
	PUT_COLUMN(json, "time", json_number, row, *rows, row->time);
	PUT_COLUMN(json, "weight", json_number, row, *rows, row->weight);
	PUT_COLUMN(json, "threadCPUDelta", json_number, row, *rows,
		   row->is_waiting ? 0 : round(row->weight * 1e3));
	json_close(json, '}');
}

static void put_payload(struct json *json, const struct profile *profile,
			const struct marker *marker)
{
	if (marker->call) {
		json_text(json, "type", "slow call");
		latency_put_cause(json, profile, marker->call);
		return;
	}
	json_text(json, "type", marker->state == MARK ? "mark" : "scheduling");
	if (marker->cpu != NONE)
		json_count(json, "cpu", marker->cpu);
	if (marker->text)
		json_text(json, marker->state == MARK ? "label" : "by", marker->text);
}

/* Phase 0 is a moment, and 1 an interval. */
static void put_markers(struct firefox *firefox, const marker_list *markers, bool is_sampled)
{
	const char *const names[] = { [RUNNING] = is_sampled ? "Running (sampled)" : "Running",
				      [RUNNABLE] = "Waiting for a CPU",
				      [BLOCKED] = "Blocked" };
	static const enum firefox_category categories[] = { CATEGORY_PROGRAM, CATEGORY_WAITING,
							    CATEGORY_WAITING, CATEGORY_OTHER,
							    CATEGORY_PROGRAM };
	struct json *json = &firefox->json;

	json_open(json, "markers", '{');
	json_count(json, "length", markers->count);
	PUT_COLUMN(json, "name", json_number, marker, *markers,
		   firefox_string(firefox,
				  marker->state >= MARK ? marker->text : names[marker->state]));
	PUT_COLUMN(json, "startTime", json_number, marker, *markers, milliseconds(marker->start));
	PUT_COLUMN(json, "endTime", json_number, marker, *markers, milliseconds(marker->end));
	PUT_COLUMN(json, "phase", json_number, marker, *markers, marker->state != MARK);
	PUT_COLUMN(json, "category", json_number, marker, *markers, categories[marker->state]);
	JSON_EACH_OBJECT(json, "data", marker, *markers)
		put_payload(json, firefox->profile, marker);
	json_close(json, '}');
}

/* The viewer needs distinct ids, but an exec or another host repeats them.  Allocated. */
static char *distinct_id(struct writer *writer, uint64_t id, bool is_thread)
{
	uint32_t earlier =
		(*AT_OR_PUSH(writer->uses_of_id, index_add(&writer->ids, id, is_thread), 0))++;

	return earlier ? format_string("%" PRIu64 ".%" PRIu32, id, earlier)
		       : format_string("%" PRIu64, id);
}

static void put_track(struct writer *writer, const struct thread *thread, const char *pid,
		      const row_list *rows, const marker_list *markers, bool is_second)
{
	struct json *json = &writer->firefox.json;
	const struct process *process = process_of(writer->profile, thread);
	uint64_t elapsed = process->numbers[PROCESS_ELAPSED_NS],
		 ended = thread->numbers[THREAD_ENDED_NS];
	double start = process_start(writer, process);
	char *tid = distinct_id(writer, thread->numbers[THREAD_TID], true);
	char *name = format_string("%s%s", thread->name, is_second ? " (waiting)" : "");
	char *title = writer->profile->boot_times.count > 1
			      ? format_string("%s on %s", process->name, process->host)
			      : format_string("%s", process->name);

	json_open(json, NULL, '{');
	json_text(json, "name", name);
	json_text(json, "tid", tid);
	json_text(json, "pid", pid);
	json_switch(json, "isMainThread",
		    !is_second && thread->numbers[THREAD_TID] == process->numbers[PROCESS_PID]);
	json_text(json, "processName", title);
	json_text(json, "processType", "default");
	json_number(json, "processStartupTime", start);
	json_number(json, "processShutdownTime", start + milliseconds(elapsed));
	json_number(json, "registerTime", thread_start(writer, thread));
	json_number(json, "unregisterTime",
		    start + milliseconds(ended && ended < elapsed ? ended : elapsed));
	firefox_same_column(json, "pausedRanges", 0, NULL);
	put_rows(json, rows);
	put_markers(&writer->firefox, markers, timeline_is_sampled(thread));
	json_close(json, '}');
	free(tid);
	free(name);
	free(title);
}

/* With a log, samples with only a slice would stand by the wrong markers, so they go apart. */
static void put_threads(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	string_list pids = { 0 };

	EACH(process, profile->processes)
		PUSH(pids, distinct_id(writer, process->numbers[PROCESS_PID], false));
	JSON_EACH(&writer->firefox.json, "threads", thread, profile->threads) {
		struct track *track = &writer->tracks[thread - profile->threads.items];
		bool has_log = process_of(profile, thread)->numbers[PROCESS_HAS_LOG];
		const char *pid = *AT(pids, thread->process);

		if (thread->is_selected)
			put_track(writer, thread, pid, has_log ? &track->timed : &track->untimed,
				  &track->markers, false);
		if (thread->is_selected && has_log && track->untimed.count > 0)
			put_track(writer, thread, pid, &track->untimed, &(marker_list){ 0 }, true);
		free(track->timed.items);
		free(track->untimed.items);
		free(track->markers.items);
	}
	strings_free(&pids);
}

/* A gmon.out has no moments at all. */
static void put_in_one_slice(struct profile *profile, double seconds)
{
	uint64_t origin = profile_origin(profile);

	PUSH(profile->slices,
	     (struct time_slice){ .start = origin, .end = origin + export_units(seconds, 1e9) });
	EACH(sample, profile->samples)
		sample->slice = 0;
}

void export_firefox(FILE *out, struct profile *profile, const struct summary *summary)
{
	if (profile->is_plain)
		put_in_one_slice(profile, summary->time.all);

	struct writer writer = { .profile = profile,
				 .timings = latency_explain(profile),
				 .timeline = timeline_make(profile),
				 .tracks = allocate(profile->threads.count, sizeof *writer.tracks),
				 .fills = allocate(profile->slices.count, sizeof *writer.fills) };

	firefox_begin(&writer.firefox, out, profile);
	add_samples(&writer, summary->time.all);
	add_markers(&writer);
	json_open(&writer.firefox.json, NULL, '{');
	firefox_put_meta(&writer.firefox.json, profile, writer.timeline.origin);
	put_threads(&writer);
	firefox_end(&writer.firefox);
	json_close(&writer.firefox.json, '}');
	timeline_free(&writer.timeline);
	latency_free(&writer.timings);
	index_free(&writer.ids);
	free(writer.uses_of_id.items);
	free(writer.tracks);
	free(writer.fills);
}
