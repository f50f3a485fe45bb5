/* The data of a profile's page, as model/data.js describes it. */
#include "tool/elf/source_text.h"
#include "tool/figures/concurrency.h"
#include "tool/figures/kernel_time.h"
#include "tool/figures/thread_work.h"
#include "tool/page/amounts.h"
#include "tool/page/document.h"
#include "tool/page/latency.h"
#include "tool/page/page.h"
#include "tool/page/schedule.h"
#include "tool/page/waits.h"

/* The share of each slice's running time that was spinning.  Empty unless there was some. */
static void put_spinning(struct json *json, const struct profile *profile, struct thread_work work)
{
	uint64_t origin = profile_origin(profile);
	LIST(struct time_slice) slices = { 0 };
	LIST(double) shares = { 0 };

	for (size_t i = 0; work.slices && i < profile->slices.count; i++) {
		if (work.slices[i].sampled == 0)
			continue;
		PUSH(slices, *AT(profile->slices, i));
		PUSH(shares, work.slices[i].spun / work.slices[i].sampled);
	}
	json_open(json, "spun", '{');
	PUT_COLUMN(json, "thread", json_count, slice, slices, slice->thread);
	PUT_COLUMN(json, "start", json_count, slice, slices, slice->start - origin);
	PUT_COLUMN(json, "length", json_count, slice, slices, slice->end - slice->start);
	PUT_COLUMN(json, "share", json_number, share, shares, *share);
	json_close(json, '}');
	free(slices.items);
	free(shares.items);
}

/*
 * As gmon report does.  The page can show idle threads and inlined code too, so both are kept.
 * Returns what the threads did in each slice, if any spun.
 */
static struct thread_work sum_as_text(struct report *report)
{
	struct profile *profile = &report->profile;
	__typeof__(profile->samples) all = { 0 };

	summary_resolve(profile);
	warnings_add_all(&report->warnings, &profile->name_warnings);
	EACH(sample, profile->samples)
		PUSH(all, *sample);
	report_sum(report, IDLE_DROPPED);
	report->rows = table_by_function(profile, &report->summary, NULL);
	table_weigh(&report->rows, SORT_SELF);
	table_sort(&report->rows, SORT_SELF);
	quality_add_warnings(report);
	if (concurrency_is_known(profile))
		report->concurrency =
			concurrency_measure(profile, &report->summary, &report->spinning);

	struct thread_work work = { 0 };

	if (report->spinning.time.all > 0 && concurrency_is_known(profile))
		work = thread_work_start(profile, &report->summary, &report->spinning,
					 &report->concurrency);
	free(profile->samples.items);
	profile->samples = all;
	return work;
}

static void put_quality(struct json *json, const struct report *report)
{
	struct remarks remarks = quality_remarks(report, "unreliable");
	double spinning = report->spinning.time.all;

	document_put_warnings(json, &report->warnings);
	document_put_words(json, "rateText", quality_rate(report));
	document_put_words(json, "balance", remarks.balance);
	document_put_words(json, "hookCost", remarks.hook_cost);
	document_put_words(json, "kernel",
			   kernel_time_sentence(&report->profile, report->summary.time));
	document_put_words(json, "memory", memory_use_sentence(memory_use_of(&report->profile)));
	document_put_sentences(json, "coverage", quality_coverage(report));
	document_put_sentences(json, "scaling",
			       report->concurrency.elapsed > 0 ? scaling_sentences(report)
							       : (string_list){ 0 });
	json_open(json, "doubts", '[');
	document_put_words(json, NULL, remarks.unprofiled);
	document_put_words(json, NULL, remarks.misjudged);
	document_put_words(json, NULL, remarks.cut_stacks);
	if (spinning > LEAST_MENTIONED_SHARE * report->quality.balance.cpu)
		document_put_words(
			json, NULL,
			format_string("OpenMP or MPI spun for %.2f s, waiting for others.",
				      spinning));
	json_close(json, ']');
}

/* The constants of the rules that the page applies again for each filter. */
static void put_rules(struct json *json)
{
	json_open(json, "rules", '{');
	json_number(json, "deviations95", DEVIATIONS_95);
	json_number(json, "mostRunningShare", IDLE_MOST_RUNNING_SHARE);
	json_number(json, "leastShareOfOnePlace", IDLE_LEAST_SHARE_OF_ONE_PLACE);
	json_number(json, "leastKernelShare", KERNEL_LEAST_SHOWN_SHARE);
	json_number(json, "leastKernelSeconds", KERNEL_LEAST_SECONDS);
	json_count(json, "sameSwitchNs", SAME_SWITCH_NS);
	json_text(json, "process", HOLDER_PROCESS);
	json_text(json, "processOrIdle", HOLDER_PROCESS_OR_IDLE);
	json_text(json, "unknown", HOLDER_UNKNOWN);
	json_count(json, "linesBefore", SOURCE_BEFORE);
	json_count(json, "linesAfter", SOURCE_AFTER);
	json_close(json, '}');
}

static void put_moment(struct json *json, const char *key, uint64_t origin, uint64_t moment)
{
	json_number(json, key, seconds_of(moment > origin ? moment - origin : 0));
}

static void put_stretches(struct json *json, uint64_t origin, const stretch_list *stretches)
{
	JSON_EACH_OBJECT(json, "stretches", stretch, *stretches) {
		put_moment(json, "from", origin, stretch->start);
		put_moment(json, "to", origin, stretch->end);
	}
}

static void put_life(struct json *json, const struct profile *profile, uint64_t origin,
		     const struct thread *thread)
{
	struct stretch life = profile_life_of(profile, thread);

	put_moment(json, "start", origin, life.start);
	put_moment(json, "end", origin, life.end);
	if (thread->own_range.count > 0)
		put_stretches(json, origin, &thread->own_range);
	JSON_EACH_OBJECT(json, "marks", mark, thread->marks) {
		put_moment(json, "time", origin, mark->time);
		document_put_name(json, "label", mark->label);
	}
}

/* Those that were not selected are there too, since they may have held a CPU. */
static void put_threads(struct json *json, const struct report *report)
{
	const struct profile *profile = &report->profile;
	uint64_t origin = profile_origin(profile);

	JSON_EACH_OBJECT(json, "threads", thread, profile->threads) {
		document_put_name(json, "name", thread->name);
		json_count(json, "tid", thread->numbers[THREAD_TID]);
		json_count(json, "process", thread->process);
		json_count(json, "ended", thread->numbers[THREAD_GROUPED]);
		json_switch(json, "isIncluded", thread->is_selected && !thread->is_out_of_range);
		json_switch(json, "mayBeIdle",
			    !report->is_by_thread && idle_is_possible(profile, thread));
		json_switch(json, "isPolled", timeline_is_sampled(thread));
		json_number(json, "running", seconds_of(thread->numbers[THREAD_CPU_NS]));
		json_number(json, "user", seconds_of(thread->numbers[THREAD_USER_NS]));
		json_number(json, "kernel", seconds_of(thread->numbers[THREAD_KERNEL_NS]));
		json_number(json, "queued", seconds_of(thread->numbers[THREAD_RUNQUEUE_NS]));
		json_number(json, "blocked", seconds_of(thread->numbers[THREAD_BLOCKED_NS]));
		put_life(json, profile, origin, thread);
	}
}

static void put_processes(struct json *json, const struct profile *profile)
{
	JSON_EACH_OBJECT(json, "processes", process, profile->processes) {
		document_put_name(json, "name", process->name);
		document_put_name(json, "host", process->host);
		json_count(json, "pid", process->numbers[PROCESS_PID]);
		if (process->numbers[PROCESS_ENDING] == ENDING_EXEC)
			json_switch(json, "ranExec", true);
		if (process->numbers[PROCESS_RANK])
			json_count(json, "rank", process->numbers[PROCESS_RANK] - 1);
	}
}

/* The time that the page has: from the start of the run to its end, or the chosen part of that. */
static void put_extent(struct json *json, const struct profile *profile)
{
	uint64_t origin = profile_origin(profile), end = profile_extent(profile).end;
	struct stretch hull = range_hull(profile);
	bool has_slices = !profile->is_plain;

	EACH(process, profile->processes)
		has_slices &= !process->is_selected || !process->has_only_totals;
	json_switch(json, "hasSlices", has_slices);
	put_moment(json, "start", origin, hull.start);
	put_moment(json, "end", origin, hull.end < end ? hull.end : end);
	put_moment(json, "runEnd", origin, end);
	put_stretches(json, origin,
		      profile->range.words ? &profile->range.stretches
					   : &(stretch_list){ &hull, 1, 1 });
}

static void put_all(struct json *json, struct report *report, struct page_options options)
{
	struct profile *profile = &report->profile;
	const struct process *first = profile_first_process(profile);
	struct sites sites = { .profile = profile };

	document_put_name(json, "command", *first->command ? first->command : first->name);
	json_open(json, "selection", '[');
	document_put_selection(json, options.selection);
	json_close(json, ']');
	json_count(json, "rate", profile->rate);
	json_count(json, "tickRate", kernel_time_rate(profile));
	json_switch(json, "hasStacks", !profile->is_plain);
	json_switch(json, "hasWaiting", profile->has_waiting);
	json_switch(json, "hasSource", !options.omits_source);
	json_switch(json, "startsInlined", options.starts_inlined);
	put_quality(json, report);
	put_rules(json);
	put_extent(json, profile);
	put_processes(json, profile);
	put_threads(json, report);
	amounts_put(json, &sites);
	sites_put(json, &sites, report, !options.omits_source);
	sites_free(&sites);
	page_put_latency(json, profile);
	page_put_waits(json, profile);
	if (timeline_has_log(profile)) {
		struct timeline timeline = timeline_make(profile);

		schedule_put(json, &timeline);
		timeline_free(&timeline);
	}
}

void page_write_profile(FILE *out, struct profile *profile, struct page_options options)
{
	/* A report holds its profile, so it borrows this one. */
	struct report report = { .profile = *profile, .is_by_thread = options.selection.thread };
	struct json json = { .out = out };
	struct thread_work work = sum_as_text(&report);

	document_begin(out);
	json_open(&json, NULL, '{');
	put_spinning(&json, &report.profile, work);
	put_all(&json, &report, options);
	json_close(&json, '}');
	document_end(out, "tool/page/profile/main.js");
	thread_work_free(&work);
	report_free(&report);
	*profile = report.profile;
}
