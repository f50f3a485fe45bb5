/* What a profile says of its own reliability, and the warnings that depend on the rows shown. */
#include "tool/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/figures/explain.h"
#include "tool/figures/unprofiled.h"
#include "tool/figures/unreliable.h"
#include "tool/report/fit.h"

/* The hook's time is measured by sampling, which takes this many samples to be of use. */
enum { LEAST_HOOK_SAMPLES = 10 };

/* Samples in all of the runtime count as the hook's.  Above this, most are of starting threads. */
#define DEAREST_HOOK_SECONDS 100e-9

/* The share of the CPU time from which what no sample explains is warned of. */
#define NOTABLE_UNEXPLAINED 0.15

#define LEAST_KERNEL_SECONDS 0.02

/* For a run that does not show the cost: the hook is some 16 instructions. */
#define USUAL_HOOK_SECONDS 1.5e-9

/* The hook is warned of for a function with this share of the time, whose calls are this short. */
#define LEAST_SHARE 0.02
#define MOST_HOOKS_PER_CALL 4

enum { MOST_NAMED = 3, ROOM_FOR_A_NAME = 30 };

/* With fewer samples than this, an interval is wider than half of its figure either way. */
enum { FEW_SAMPLES = 24, ENOUGH_SAMPLES = 100 };

/* A thread's last period on each CPU gives no sample, and a short one visits few CPUs. */
enum { MOST_MISSED_PERIODS = 4 };

static bool spoils_counts(const struct loss *loss)
{
	return strcmp(loss->name, "calls") == 0 || strcmp(loss->name, "detail") == 0 ||
	       strcmp(loss->name, "module-race") == 0;
}

struct quality quality_of(const struct profile *profile, const struct summary *summary,
			  bool has_all_threads)
{
	/* glibc's runtime, known by its wide bins, loses calls that threads make at once. */
	struct quality quality = { .has_exact_calls = !profile->has_vague_callers &&
						      !profile->range.has_coarse_calls };
	struct balance *balance = &quality.balance;
	struct time hook = { 0 };
	double stacks = 0, with_rate = 0;

	EACH(process, profile->processes) {
		double rate = (double)process->numbers[PROCESS_RATE];

		if (!process->is_selected || profile->is_plain)
			continue;
		balance->cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
		balance->sampled += seconds_of(process->numbers[PROCESS_SAMPLED_NS]);
		balance->profiler += seconds_of(process->numbers[PROCESS_PROFILER_NS]);
		balance->paused += seconds_of(process->numbers[PROCESS_PAUSED_NS]);
		if (process->numbers[PROCESS_ACHIEVED_RATE]) {
			with_rate += (double)process->numbers[PROCESS_SAMPLED_NS];
			stacks += (double)process->numbers[PROCESS_SAMPLED_NS] *
				  (double)process->numbers[PROCESS_ACHIEVED_RATE];
		}
		hook.all += seconds_of(process->numbers[PROCESS_HOOK_NS]);
		hook.variance += seconds_of(process->numbers[PROCESS_HOOK_NS]) / rate;
		quality.has_exact_calls &= process->numbers[PROCESS_ENDING] != ENDING_SNAPSHOT;
		EACH(loss, process->losses)
			quality.has_exact_calls &= !spoils_counts(loss);
	}
	balance->unexplained =
		balance->cpu - balance->sampled - balance->profiler - balance->paused;
	EACH(thread, profile->threads) {
		const struct process *process = process_of(profile, thread);

		if (!process->is_selected ||
		    process->numbers[PROCESS_ATTACHED] != ATTACHED_WITHOUT_KERNEL)
			continue;
		balance->kernel += seconds_of(thread->numbers[THREAD_KERNEL_NS]);
		if (thread->is_selected)
			quality.unsampled += seconds_of(thread->numbers[THREAD_CPU_NS]);
	}
	balance->kernel = fmax(0, fmin(balance->kernel, balance->unexplained));
	quality.unsampled =
		fmax(0, fmin(quality.unsampled - summary->time.all, balance->unexplained));
	balance->unprofiled = unprofiled_seconds(profile);
	quality.unreliable = unreliable_seconds(profile);
	quality.achieved_rate =
		with_rate > 0 ? (uint64_t)fmin(round(stacks / with_rate), (double)profile->rate)
			      : 0;
	quality.cut_share = explain_cut_share(profile);
	if (has_all_threads && hook.all > 0 &&
	    hook.all < DEAREST_HOOK_SECONDS * (double)summary->calls &&
	    hook.all * hook.all >= LEAST_HOOK_SAMPLES * hook.variance) {
		quality.hook_seconds = hook.all / (double)summary->calls;
		quality.hook_error = interval_half_width(hook, hook, 0) / (double)summary->calls;
	}
	return quality;
}

static void warn_of_hook(struct report *report)
{
	double measured = report->quality.hook_seconds;
	double hook = measured > 0 ? measured : USUAL_HOOK_SECONDS;
	char *names = copy_string(NULL, 0), *first = NULL;
	size_t count = 0;

	EACH(row, report->rows) {
		const struct figures *figures = &row->figures;

		if (figures->self.all <= LEAST_SHARE * report->summary.time.all ||
		    figures->self.all > MOST_HOOKS_PER_CALL * hook * (double)figures->calls ||
		    ++count > MOST_NAMED)
			continue;
		append_string(&names, ", ", "%s", row->display);
		first = first ? first : fit_name(row->display, ROOM_FOR_A_NAME);
	}
	if (count > 0) {
		warnings_add(
			&report->warnings, "hook-cost",
			"counting a call %s %.2g ns, which is large beside a call of %s%s; that "
			"distorts the time of such small functions, so check it without -pg or "
			"--count",
			measured > 0 ? "took about" : "usually takes about", hook * 1e9, names,
			count > MOST_NAMED ? " and others" : "");
		warnings_set_brief(&report->warnings, "counting inflates the time of %s%s", first,
				   count > 1 ? " and others" : "");
	}
	free(first);
	free(names);
}

/* A long run can still have too few samples for any one row. */
static void warn_of_few_samples(struct report *report)
{
	double most = 0;

	EACH(warning, report->warnings)
		if (strcmp(warning->kind, "few-samples") == 0 ||
		    strcmp(warning->kind, "no-samples") == 0)
			return;
	EACH(row, report->rows) {
		struct time time = report->is_by_function ? row->figures.total : row->figures.self;

		if (time.variance > 0)
			most = fmax(most, time.all * time.all / time.variance);
	}
	if (report->rows.count == 0 || most >= FEW_SAMPLES || report->quality.unreliable > 0)
		return;

	double times = ceil(ENOUGH_SAMPLES / fmax(most, 1));

	warnings_add(&report->warnings, "few-samples",
		     "no row rests on more than %.0f samples, so the times are rough; run it %.0f "
		     "times as long%s",
		     most, times,
		     explain_can_raise_rate(&report->profile) ? ", or with that many times the --hz"
							      : "");
	warnings_set_brief(&report->warnings,
			   "no row rests on more than %.0f samples; run it %.0f times as long",
			   most, times);
}

/* Why an attached process's time went unseen, and the way out; NULL for any other. */
static const char *why_unseen_from_outside(const struct profile *profile, double unseen)
{
	double lost = 0, missed = 0;

	if (!profile_first_process(profile)->numbers[PROCESS_ATTACHED])
		return NULL;
	EACH(process, profile->processes)
		EACH(loss, process->losses)
			if (process->is_selected && strcmp(loss->name, "samples") == 0)
				lost += (double)loss->count /
					(double)process->numbers[PROCESS_RATE];
	if (lost > unseen / 2)
		return "samples were lost, so lower -F";
	EACH(thread, profile->threads) {
		const struct process *process = process_of(profile, thread);

		if (process->is_selected)
			missed += fmin(seconds_of(thread->numbers[THREAD_CPU_NS]),
				       (double)thread_count(thread) * MOST_MISSED_PERIODS /
					       (double)process->numbers[PROCESS_RATE]);
	}
	if (missed > unseen / 2)
		return "short-lived threads need a higher -F";
	return profile_first_process(profile)->numbers[PROCESS_ATTACHED] == ATTACHED_WITHOUT_KERNEL
		       ? "it is probably kernel time, which sudo would place"
		       : "samples miss a part of each switch between threads";
}

/* The intervals allow for chance, and not for time that no sample could have seen. */
static void warn_of_unseen_time(struct report *report)
{
	const struct balance *balance = &report->quality.balance;
	struct time sampled = { .all = balance->sampled,
				.variance = balance->sampled / (double)report->profile.rate };
	/* Misjudged time has a warning of its own. */
	double unseen = balance->unexplained - balance->kernel - report->quality.unreliable;

	if (unseen > NOTABLE_UNEXPLAINED * balance->cpu &&
	    unseen > interval_half_width(sampled, sampled, report->profile.rate)) {
		const char *why = why_unseen_from_outside(&report->profile, unseen);

		warnings_add(&report->warnings, "unseen-time",
			     "no sample saw %.0f%% of the CPU time, so functions may have had that "
			     "much more than their intervals say; %s",
			     100 * unseen / balance->cpu,
			     why ? why
				 : "samples miss the start and end of threads, and a part of short "
				   "bursts on a crowded CPU");
		warnings_set_brief(&report->warnings, "no sample saw %.0f%% of the CPU time%s%s",
				   100 * unseen / balance->cpu,
				   why ? "; " : ", so functions may have had more", why ? why : "");
	}
}

static void warn_of_kernel_time(struct report *report)
{
	const struct balance *balance = &report->quality.balance;

	if (balance->kernel > fmax(NOTABLE_UNEXPLAINED * balance->cpu, LEAST_KERNEL_SECONDS))
		warnings_add(&report->warnings, "kernel-time",
			     "%.0f%% of the CPU time was in the kernel, and is in no row or share; "
			     "attach "
			     "with sudo to place it, or see 'gmon threads'",
			     100 * balance->kernel / balance->cpu);
}

void quality_add_warnings(struct report *report)
{
	warn_of_kernel_time(report);
	warn_of_unseen_time(report);
	if (!report->by_line)
		warn_of_hook(report);
	warn_of_few_samples(report);
}

char *quality_rate(const struct report *report)
{
	uint64_t achieved = report->quality.achieved_rate, rate = report->profile.rate;

	return detail_rate_falls_short(achieved, rate)
		       ? format_string("%" PRIu64 " Hz in effect (set to %" PRIu64 ")", achieved,
				       rate)
		       : format_string("%" PRIu64 " Hz", rate);
}

struct remarks quality_remarks(const struct report *report, const char *mark)
{
	const struct quality *quality = &report->quality;
	const struct balance *balance = &quality->balance;
	double least = LEAST_MENTIONED_SHARE * balance->cpu;
	char *paused = format_string(" + %.2f s paused", balance->paused);
	char *unsampled = balance->kernel > 0
				  ? format_string("%.2f s in the kernel", balance->kernel)
				  : format_string("%.2f s in the profiler", balance->profiler);
	struct remarks remarks = { 0 };

	remarks.balance =
		format_string("CPU time%s %.2f s = %.2f s sampled + %s%s %c %.2f s unexplained",
			      report->is_by_thread ? " of all threads" : "", balance->cpu,
			      balance->sampled, unsampled, balance->paused > 0 ? paused : "",
			      balance->unexplained <= -0.005 ? '-' : '+',
			      fabs(balance->unexplained - balance->kernel));
	if (balance->unprofiled >= fmax(0.01, least))
		remarks.unprofiled =
			format_string("Another %.2f s of the run's CPU time was not profiled.",
				      balance->unprofiled);
	if (quality->hook_seconds > 0)
		remarks.hook_cost =
			interval_duration_text(quality->hook_seconds, quality->hook_error);
	if (quality->unreliable >= least && quality->unreliable > 0)
		remarks.misjudged =
			format_string("Samples misjudged %.2f s, so the times of functions that "
				      "are marked %s may "
				      "be far outside their intervals, and others may be missing.",
				      quality->unreliable, mark);
	if (quality->cut_share >= LEAST_MENTIONED_SHARE)
		remarks.cut_stacks = format_string(
			"%.0f%% of the stacks were cut short, so callers' total times are too low.",
			round(100 * quality->cut_share));
	free(paused);
	free(unsampled);
	return remarks;
}

/* A run may have many programs, so only the modules that have rows are worth a sentence. */
string_list quality_coverage(const struct report *report)
{
	enum { MOST_LISTED = 5 };
	const struct profile *profile = &report->profile;
	struct index listed = { 0 };
	string_list sentences = { 0 };

	EACH(row, report->rows) {
		if (!row->module->coverage.exact || sentences.count == MOST_LISTED ||
		    index_add(&listed, (uint64_t)(row->module - profile->modules.items), 0) <
			    sentences.count)
			continue;

		char *words = coverage_describe(&row->module->coverage, row->module->name);

		PUSH(sentences,
		     format_string(report->quality.has_exact_calls
					   ? "Call counts are %s."
					   : "Call counts would be %s, but see the warnings.",
				   words));
		free(words);
	}
	EACH(row, report->rows) {
		if (AT(profile->functions, row->function)->is_imported && !report->by_line) {
			PUSH(sentences,
			     format_string("Counts in %s are of the calls that patched code made; "
					   "-f gives them by caller.",
					   row->module->name));
			break;
		}
	}
	index_free(&listed);
	return sentences;
}
