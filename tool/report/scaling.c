/* The report's figures by elapsed time, and what it says of how the run would scale. */
#include "tool/report/report.h"

#include <math.h>

#include "tool/figures/elapsed.h"
#include "tool/util/say.h"

/* The first screen points to --elapsed from this serial share, in a run of this length. */
#define NOTABLE_SERIAL_SHARE 0.45
#define LEAST_SECONDS 0.1

/* A process is threaded if a second thread has this share of the CPU time. */
#define LEAST_THREAD_SHARE 0.002

/* The serial share is called an estimate if it could be lower by this share of the run. */
#define NOTABLE_DOUBT 0.1

/* A smaller share of the run, that is parallel or was lost for want of a core, is not mentioned. */
#define NOTABLE_SHARE 0.05

enum { CORE_COUNTS_SHOWN = 3, MOST_CORES = 1024, ENDLESS_SPEEDUP = 100 };

static bool is_threaded(const struct profile *profile)
{
	size_t *counts = allocate(profile->processes.count, sizeof *counts);
	double cpu = 0;
	bool is = false;

	EACH(thread, profile->threads)
		cpu += thread->is_selected ? (double)thread->numbers[THREAD_CPU_NS] : 0;
	EACH(thread, profile->threads)
		if (thread->is_selected &&
		    (double)thread->numbers[THREAD_CPU_NS] > LEAST_THREAD_SHARE * cpu)
			is |= (counts[thread->process] += thread_count(thread)) > 1;
	free(counts);
	return is;
}

/* By sample; allocated.  A wait for a lock is not why nothing runs: what its holder does is. */
static bool *find_idle_samples(const struct report *report)
{
	const struct profile *profile = &report->profile;
	bool *are_idle = allocate(profile->samples.count, sizeof *are_idle);
	struct index frames = { 0 };
	LIST(bool) are_in_lock = { 0 };

	EACH(sample, profile->samples)
		if (sample->is_waiting)
			are_idle[sample - profile->samples.items] =
				*AT_OR_PUSH(are_in_lock, index_add(&frames, sample->frame, 0),
					    idle_is_in_lock(profile, sample->frame)) ||
				(report->idle.threads && idle_has(&report->idle, sample));
	index_free(&frames);
	free(are_in_lock.items);
	return are_idle;
}

static void sum_elapsed(struct report *report)
{
	struct profile weighed = report->profile;
	bool *are_idle = find_idle_samples(report);
	double *weights = elapsed_weigh(&report->own_code, &report->summary, &report->spinning,
					&report->concurrency, are_idle);

	for (size_t i = 0; i < weighed.samples.count; i++) {
		struct sample sample = *AT(weighed.samples, i);

		sample.seconds *= weights[i];
		sample.variance *= weights[i] * weights[i];
		if (sample.seconds > 0)
			PUSH(report->elapsed_samples, sample);
	}
	weighed.samples = report->elapsed_samples;
	report->elapsed = summary_sum(&weighed);
	free(weights);
	free(are_idle);
}

void scaling_measure(struct report *report)
{
	struct profile *profile = &report->profile;

	if (report->is_by_elapsed && !concurrency_is_known(profile))
		fail("%s has only totals, and so no elapsed times; record the run %swith 'gmon "
		     "run'",
		     profile->is_plain ? "a gmon.out" : "a file of version 1",
		     profile->is_plain ? "" : "again ");
	if (report->is_by_elapsed ||
	    (report->is_screen && is_threaded(profile) && concurrency_is_known(profile)))
		report->concurrency =
			concurrency_measure(profile, &report->summary, &report->spinning);
	if (report->is_by_elapsed)
		sum_elapsed(report);
}

static double share_of_run(const struct concurrency *run, double seconds)
{
	return run->elapsed > 0 ? seconds / run->elapsed : 0;
}

/* The first power of two that is clearly more than the parallel part had. */
static int next_cores(const struct concurrency *run)
{
	int cores = 2;

	while (cores < MOST_CORES && 1.4 * (run->cpu - run->serial_cpu) > cores * run->parallel)
		cores *= 2;
	return cores;
}

/* How many times as fast as in SECONDS the run would be on so many free CORES. */
static double gain_over(const struct concurrency *run, double seconds, double cores)
{
	double left = concurrency_seconds_on(run, cores);

	/* What is left of a wholly parallel run is rounding. */
	return left > 1e-9 * seconds ? seconds / left : seconds > 0 ? INFINITY : 1;
}

static double most_gain(const struct concurrency *run)
{
	return gain_over(run, concurrency_seconds_uncrowded(run), INFINITY);
}

static double gain_over_one_core(const struct concurrency *run, double cores)
{
	return gain_over(run, concurrency_seconds_on(run, 1), cores);
}

static double seconds_at_locks(const struct wait_records *waits)
{
	double seconds = 0;

	EACH(amount, waits->amounts)
		if (wait_is_for_lock(
			    AT(waits->sites, AT(waits->blames, amount->blame)->site)->kind))
			seconds += amount->seconds;
	return seconds;
}

static char *best_times(const struct concurrency *run)
{
	char *words = format_string("At best: %.2f s on 1 core", concurrency_seconds_on(run, 1));
	int next = next_cores(run);

	for (int cores = 2; cores < next << CORE_COUNTS_SHOWN; cores *= 2)
		if (cores == 2 || cores >= next)
			append_string(&words, ", ", "%.2f s on %d",
				      concurrency_seconds_on(run, cores), cores);
	append_string(&words, "", ".");
	return words;
}

/* Time that was lost to a crowded CPU is kept apart from what more cores could gain. */
static void add_gains(string_list *sentences, const struct concurrency *run, double at_locks)
{
	double uncrowded = concurrency_seconds_uncrowded(run), most = most_gain(run);
	bool is_crowded = share_of_run(run, run->elapsed - uncrowded) >= NOTABLE_SHARE;

	if (is_crowded)
		PUSH(*sentences,
		     format_string("With a free core for each thread, it would have taken %.2f s.",
				   uncrowded));
	PUSH(*sentences,
	     format_string("More cores could gain %s %.*fx over %s.",
			   most < ENDLESS_SPEEDUP ? "at most" : "more than", most < ENDLESS_SPEEDUP,
			   fmin(most, ENDLESS_SPEEDUP), is_crowded ? "that" : "this run"));
	if (share_of_run(run, run->parallel) < NOTABLE_SHARE)
		return;
	if (at_locks >= NOTABLE_SHARE * run->cpu) {
		PUSH(*sentences, format_string("Expect less: threads already waited %.2f s for "
					       "locks, which gmon waits names.",
					       at_locks));
		return;
	}
	PUSH(*sentences, best_times(run));
	PUSH(*sentences, format_string("Shared locks or memory can make the gain far smaller."));
}

string_list scaling_sentences(const struct report *report)
{
	const struct concurrency *run = &report->concurrency;
	string_list sentences = { 0 };
	double waiting = share_of_run(run, run->runqueue);
	double spinning = share_of_run(run, run->only_spinning);

	PUSH(sentences, format_string("Elapsed %.2f s: %.0f%% serial, %.0f%% parallel",
				      run->elapsed, 100 * share_of_run(run, run->serial),
				      100 * share_of_run(run, run->parallel)));
	if (spinning >= 0.005)
		append_string(LAST(sentences), ", ", "%.0f%% only spinning", 100 * spinning);
	append_string(LAST(sentences), ", ", "%.0f%% with no thread running.",
		      100 * share_of_run(run, run->idle));
	if (run->serial - run->least_serial > NOTABLE_DOUBT * run->elapsed)
		PUSH(sentences,
		     format_string("Brief bursts are taken to coincide; if they took turns, %.0f%% "
				   "was serial.",
				   100 * share_of_run(run, run->least_serial)));
	if (report->spinning.may_yield && waiting >= NOTABLE_DOUBT &&
	    share_of_run(run, run->parallel) >= NOTABLE_DOUBT)
		PUSH(sentences, format_string("With too few cores, brief idling in LLVM's OpenMP "
					      "looks like parallel work."));
	PUSH(sentences, format_string("On average %.1f threads ran", share_of_run(run, run->cpu)));
	if (waiting >= NOTABLE_SHARE)
		append_string(LAST(sentences), "", ", and %.1f more waited for a free core",
			      waiting);
	append_string(LAST(sentences), "", ".");
	add_gains(&sentences, run, seconds_at_locks(&report->profile.waits));
	return sentences;
}

char *scaling_mention(const struct concurrency *run)
{
	if (run->elapsed < LEAST_SECONDS || run->serial < NOTABLE_SERIAL_SHARE * run->elapsed)
		return NULL;
	return format_string("Only one thread had work for %.0f%% of the %.2f s; --elapsed shows "
			     "where.",
			     100 * share_of_run(run, run->serial), run->elapsed);
}

void scaling_put_json(struct json *json, const struct concurrency *run)
{
	double most = most_gain(run);

	json_open(json, "elapsed", '{');
	json_number(json, "seconds", run->elapsed);
	json_number(json, "serial_seconds", run->serial);
	json_number(json, "least_serial_seconds", run->least_serial);
	json_number(json, "parallel_seconds", run->parallel);
	json_number(json, "spinning_seconds", run->only_spinning);
	json_number(json, "idle_seconds", run->idle);
	json_number(json, "free_cores_seconds", concurrency_seconds_uncrowded(run));
	json_number(json, "one_core_seconds", concurrency_seconds_on(run, 1));
	report_put_estimate(json, "mean_running_threads", share_of_run(run, run->cpu), true);
	report_put_estimate(json, "mean_runqueue_threads", share_of_run(run, run->runqueue), true);
	report_put_estimate(json, "max_speedup", most, isfinite(most));
	json_open(json, "speedups", '[');
	for (int cores = 1; cores <= MOST_CORES; cores *= 2) {
		json_open(json, NULL, '{');
		json_count(json, "cores", (uint64_t)cores);
		report_put_estimate(json, "speedup", gain_over_one_core(run, cores), true);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}
