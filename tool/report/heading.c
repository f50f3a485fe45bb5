/* What the report says above its table: what was run, and where the time is that no row has. */
#include "tool/model/tally.h"
#include "tool/report/report.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tool/figures/kernel_time.h"
#include "tool/report/fit.h"

/* Waiting for a CPU is mentioned from this share of the time in which threads could run. */
#define NOTABLE_RUNQUEUE_SHARE 0.2
#define LEAST_RUNQUEUE_SECONDS 0.05

#define NOTABLE_UNSAMPLED_SHARE 0.05

enum { LEAST_ROOM_FOR_A_CALL = 30 };

static void add_run(string_list *lines, const struct report *report)
{
	const struct profile *profile = &report->profile;
	struct tally tally = { 0 }, first_threads = { 0 };
	uint64_t threads = 0;

	if (profile->range.words)
		PUSH(*lines, format_string("Only the part %s", profile->range.words));
	if (profile->is_plain) {
		PUSH(*lines, format_string("A gmon.out has no call stacks, and so no total times; "
					   "'gmon run' records them."));
		PUSH(*lines, format_string("In libgmon's, _start stands for every caller outside "
					   "the executable."));
		return;
	}
	EACH(thread, profile->threads) {
		const uint64_t *numbers = process_of(profile, thread)->numbers;

		if (!thread->is_selected || thread->is_out_of_range)
			continue;
		if (thread->numbers[THREAD_TID] &&
		    thread->numbers[THREAD_TID] == numbers[PROCESS_PID])
			tally_add(&first_threads, numbers);
		else
			threads += thread_count(thread);
	}
	threads += tally_end(&first_threads);
	EACH(process, profile->processes)
		if (process->is_selected)
			tally_add(&tally, process->numbers);

	const size_t processes = tally_end(&tally);
	char *rate = quality_rate(report);
	char *process_count = format_grouped(processes), *thread_count = format_grouped(threads);

	PUSH(*lines,
	     format_string("%s process%s, %s thread%s, sampled at %s; ± gives 95%% intervals",
			   process_count, processes == 1 ? "" : "es", thread_count,
			   threads == 1 ? "" : "s", rate));
	free(rate);
	free(process_count);
	free(thread_count);
}

/* Takes SENTENCE, which may be NULL. */
static void add_if(string_list *lines, bool is_wanted, char *sentence)
{
	if (is_wanted && sentence)
		PUSH(*lines, sentence);
	else
		free(sentence);
}

/* The first screen leaves out what a warning says too. */
static void add_quality(string_list *lines, const struct report *report)
{
	struct remarks remarks = quality_remarks(report, "[unreliable]");
	string_list coverage = quality_coverage(report);
	bool has_clocks = !report->profile.is_plain, is_full = !report->is_screen;

	add_if(lines, has_clocks, remarks.balance);
	if (!report->is_by_elapsed && report->summary.time.all > 0 &&
	    report->quality.unsampled >= NOTABLE_UNSAMPLED_SHARE * report->summary.time.all)
		PUSH(*lines,
		     format_string("Only user code was sampled, so 100%% below is %.0f%% of "
				   "the CPU time.",
				   100 * report->summary.time.all /
					   (report->summary.time.all + report->quality.unsampled)));
	add_if(lines, has_clocks && is_full, remarks.unprofiled);
	EACH(sentence, coverage)
		add_if(lines, is_full || sentence == coverage.items || sentence == LAST(coverage),
		       *sentence);
	if (remarks.hook_cost && is_full)
		PUSH(*lines,
		     format_string("Counting took %s a call, which is part of the profiler's time.",
				   remarks.hook_cost));
	add_if(lines, is_full, remarks.misjudged);
	add_if(lines, is_full, remarks.cut_stacks);
	free(coverage.items);
	free(remarks.hook_cost);
}

static void add_runqueue(string_list *lines, const struct profile *profile)
{
	double waited = 0, ran = 0;

	EACH(thread, profile->threads) {
		if (!thread->is_selected)
			continue;
		waited += seconds_of(thread->numbers[THREAD_RUNQUEUE_NS]);
		ran += seconds_of(thread->numbers[THREAD_CPU_NS]);
	}
	if (waited >= fmax(LEAST_RUNQUEUE_SECONDS, NOTABLE_RUNQUEUE_SHARE * (waited + ran)))
		PUSH(*lines, format_string("Too few cores were free: threads waited %.2f s for a "
					   "CPU, and ran for %.2f s.",
					   waited, ran));
}

static void add_left_out(string_list *lines, struct report *report)
{
	const struct idle *idle = &report->idle;

	if (idle->count > 0)
		PUSH(*lines,
		     format_string("Left out: %zu idle thread%s, with %.1f s of waiting; "
				   "--idle includes them.",
				   idle->count, idle->count == 1 ? "" : "s", idle->seconds));
	if (idle->join_seconds <= LEAST_MENTIONED_SHARE * report->summary.time.all)
		return;

	struct own_call call = own_code_find(&report->own_code, idle->join_frame);
	char *line = format_string("Left out: %.2f s of waiting for workers", idle->join_seconds);
	int room = grid_page_width() - grid_width_of(line) - (int)strlen(" ().");
	char *place = fit_call(&report->profile, call, MAX(room, LEAST_ROOM_FOR_A_CALL));

	append_string(&line, " ", "(%s).", place);
	PUSH(*lines, line);
	free(place);
}

static void add_waiting(string_list *lines, struct report *report)
{
	const struct summary *summary = &report->summary;

	if (summary->time.waiting > 0 && !report->is_by_elapsed) {
		char *seconds = interval_value_text(summary->time.waiting,
						    report_error(report, summary->time), false);

		PUSH(*lines, format_string("The times below include %s s of waiting.", seconds));
		free(seconds);
	}
	add_left_out(lines, report);
	if (report->spinning.time.all > LEAST_MENTIONED_SHARE * summary->time.all &&
	    (!report->is_screen || report_supports(report, report->spinning.time))) {
		char *seconds = cell_seconds(report, report->spinning.time);
		char *share = cell_share(report, report->spinning.time);

		PUSH(*lines,
		     format_string("OpenMP or MPI spun for %s s (%s), waiting for others%s.",
				   seconds, share,
				   report->spreads ? ""
				   : report->is_screen
					   ? "; see --by thread"
					   : "; --by thread or --by rank shows for whom"));
		free(seconds);
		free(share);
	}
}

const char *heading_title(const struct report *report)
{
	const struct process *first = profile_first_process(&report->profile);

	return *first->command ? first->command : first->name;
}

string_list heading_sentences(struct report *report)
{
	string_list lines = { 0 };

	add_run(&lines, report);
	add_quality(&lines, report);
	if (report->profile.timed.count > 0)
		PUSH(lines,
		     format_string("Calls were timed; gmon latency shows the slowest, and why."));
	if (report->profile.waits.are_recorded)
		PUSH(lines,
		     format_string("Waits were recorded; gmon waits shows the locks, and who held "
				   "them."));
	add_if(&lines, !report->is_by_elapsed,
	       kernel_time_sentence(&report->profile, report->summary.time));
	add_if(&lines, !report->is_by_elapsed,
	       memory_use_sentence(memory_use_of(&report->profile)));
	if (report->is_by_elapsed) {
		string_list scaling = scaling_sentences(report);

		EACH(sentence, scaling)
			PUSH(lines, *sentence);
		free(scaling.items);
	} else {
		add_runqueue(&lines, &report->profile);
		add_if(&lines, true, scaling_mention(&report->concurrency));
	}
	add_waiting(&lines, report);
	return lines;
}
