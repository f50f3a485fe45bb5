/* Whether the runs recorded the same job, whole.  If not, their figures prove nothing. */
#include "tool/diff/diff.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#include "tool/figures/endings.h"
#include "tool/model/range.h"

/* Time that is out of sight may change by the largest of these, as it does from run to run. */
#define UNSEEN_SECONDS 0.03
#define UNSEEN_SHARE_OF_RUN 0.02
#define UNSEEN_SHARE_OF_ITSELF 0.25

/* With more than both of these in no profile, a run shows too little. */
#define MOST_UNPROFILED 0.75
#define MOST_UNPROFILED_SECONDS 0.1

void diff_refuse(struct comparison *comparison, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *problem = format_list(format, arguments);

	va_end(arguments);
	if (diff_has_limits(comparison))
		PUSH(comparison->gate.obstacles,
		     format_string("the limits cannot be checked: %s", problem));
	free(problem);
}

/* For what no run's own warnings say.  Takes PROBLEM. */
static void refuse_or_warn(struct comparison *comparison, const char *kind, char *problem)
{
	comparison->is_unlike = true;
	diff_refuse(comparison, "%s", problem);
	if (!diff_has_limits(comparison))
		warnings_add(&comparison->warnings, kind, "the runs recorded unlike work: %s",
			     problem);
	free(problem);
}

static void check_files(struct comparison *comparison, const struct compared_run *run)
{
	EACH(warning, run->profile.run_warnings) {
		/* Sums of runs are checked by their number. */
		if (strcmp(warning->kind, "mixed-runs") == 0)
			continue;
		comparison->is_unlike |= strcmp(warning->kind, "missing-ranks") == 0;
		diff_refuse(comparison, "%s: %s", run->name, warning->message);
	}
	EACH(module, run->profile.modules)
		if (module->misfit)
			diff_refuse(comparison, "%s: %s", run->name, module->misfit);
}

/* A snapshot is all that SIGKILL leaves. */
static ending_list endings_of(const struct profile *profile)
{
	ending_list endings = endings_find(profile);

	EACH(process, profile->processes) {
		if (process->is_selected && !profile->is_plain &&
		    process->numbers[PROCESS_ENDING] == ENDING_SNAPSHOT) {
			PUSH(endings,
			     (struct ending){ SIGNAL_STATUS + SIGKILL, .processes = 1,
					      .words = format_string("%s left only a snapshot",
								     process->name) });
			break;
		}
	}
	return endings;
}

static size_t count_ending(const ending_list *endings, int status)
{
	size_t count = 0;

	EACH(ending, *endings)
		count += ending->status == status ? ending->processes : 0;
	return count;
}

/* Runs that fail alike, as on a missing input, may not have done the job at all. */
static void check_endings(struct comparison *comparison)
{
	ending_list *endings = allocate(comparison->runs.count, sizeof *endings);
	size_t most[SIDES][STATUSES] = { 0 }; /* processes in any one run */
	bool is_said[SIDES][STATUSES] = { 0 };

	for (size_t i = 0; i < comparison->runs.count; i++) {
		endings[i] = endings_of(&AT(comparison->runs, i)->profile);
		EACH(ending, endings[i]) {
			size_t *count = &most[AT(comparison->runs, i)->side][ending->status];

			*count = greater(*count, count_ending(&endings[i], ending->status));
		}
	}
	for (size_t i = 0; i < comparison->runs.count; i++) {
		const struct compared_run *run = AT(comparison->runs, i);

		EACH(ending, endings[i]) {
			size_t others = most[!run->side][ending->status];

			/* Whether a signal comes before a helper has finished is a race. */
			bool is_signal = ending->status > SIGNAL_STATUS;
			bool is_shared =
				others >=
				(is_signal ? 1 : count_ending(&endings[i], ending->status));

			if (comparison->allowed_statuses[ending->status] ||
			    (ending->is_routine && is_shared) || (ending->is_minor && is_signal))
				continue;
			comparison->is_unlike |= !is_shared;
			if (is_said[run->side][ending->status])
				continue;
			is_said[run->side][ending->status] = true;
			if (ending->is_minor && !diff_has_limits(comparison))
				warnings_add(&comparison->warnings, "ending", "%s: %s", run->name,
					     ending->words);
			diff_refuse(comparison,
				    "in %s, %s; if that is as it should be, give --allow-status %d",
				    run->name, ending->words, ending->status);
		}
		endings_free(&endings[i]);
	}
	free(endings);
}

/* A process that outlived the command, and has left no profile since; or NULL. */
static const struct seen_process *find_survivor(const struct profile *profile)
{
	EACH(record, profile->runs) {
		EACH(seen, record->sightings) {
			bool is_missing = seen->is_running &&
					  strcmp(seen->obstacle, RUN_OBSTACLE_PLANNING) != 0;

			for (size_t i = 0; is_missing && i < profile->processes.count; i++) {
				const uint64_t *numbers = AT(profile->processes, i)->numbers;

				is_missing = numbers[PROCESS_PID] != seen->pid ||
					     numbers[PROCESS_ENDING] == ENDING_EXEC;
			}
			if (is_missing)
				return seen;
		}
	}
	return NULL;
}

/* No clock has what such a process went on to do. */
static void check_survivors(struct comparison *comparison)
{
	const struct compared_run *with[SIDES] = { 0 };

	EACH(run, comparison->runs)
		if (find_survivor(&run->profile))
			with[run->side] = run;
	if (with[AFTER] && !with[BEFORE] && !comparison->selection.process)
		refuse_or_warn(comparison, "unseen-work",
			       format_string("in %s, %s was still running when the command ended, "
					     "and has left no profile",
					     with[AFTER]->name,
					     find_survivor(&with[AFTER]->profile)->name));
}

static bool is_recorded(const struct profile *profile, const struct process *process)
{
	uint64_t start = process->numbers[PROCESS_STARTED_UNIX_NS];

	EACH(record, profile->runs)
		if (start >= record->started && start <= record->ended)
			return true;
	return false;
}

/* Files of release 0.2, and those made without gmon run, do not say which run they are of. */
static size_t count_commands(const struct profile *profile)
{
	struct index ids = { 0 }, pids = { 0 }, roots = { 0 };

	EACH(process, profile->processes)
		index_add(&pids, process->host_number, process->numbers[PROCESS_PID]);
	EACH(process, profile->processes) {
		const uint64_t *numbers = process->numbers;

		if (profile->is_plain || numbers[PROCESS_RUN] || is_recorded(profile, process))
			index_add(&ids, numbers[PROCESS_RUN], 0);
		else if (numbers[PROCESS_RANK] <= 1 &&
			 index_find(&pids, process->host_number, numbers[PROCESS_PARENT_PID]) ==
				 NONE)
			index_add(&roots, process->host_number, numbers[PROCESS_PID]);
	}

	size_t count = ids.keys.count + roots.keys.count;

	index_free(&ids);
	index_free(&pids);
	index_free(&roots);
	return count ? count : 1;
}

static void check_sums(struct comparison *comparison)
{
	const struct compared_run *least = NULL, *most = NULL;
	size_t fewest = SIZE_MAX, greatest = 0;

	EACH(run, comparison->runs) {
		size_t count = count_commands(&run->profile);

		if (count < fewest) {
			fewest = count;
			least = run;
		}
		if (count > greatest) {
			greatest = count;
			most = run;
		}
	}
	if (least && most && least != most)
		refuse_or_warn(comparison, "mixed-runs",
			       format_string("%s is the sum of %zu runs that cannot be told apart, "
					     "and %s has %zu; give each run a directory of its own",
					     most->name, greatest, least->name, fewest));
}

static double unprofiled_time(const struct compared_run *run)
{
	return run->quality.balance.unprofiled;
}

static double paused_time(const struct compared_run *run)
{
	return run->quality.balance.paused;
}

static double uncounted_time(const struct compared_run *run)
{
	const struct profile *profile = &run->profile;
	bool *has_calls = allocate(profile->processes.count, sizeof *has_calls);
	double seconds = 0;

	EACH(arc, profile->arcs)
		has_calls[AT(profile->threads, arc->thread)->process] = true;
	EACH(process, profile->processes)
		if (process->is_selected && !has_calls[process - profile->processes.items])
			seconds += seconds_of(process->numbers[PROCESS_CPU_NS]);
	free(has_calls);
	return seconds;
}

static double seen_time(const struct compared_run *run)
{
	return run->quality.balance.cpu - run->quality.balance.paused;
}

static double least_unseen_time(const struct compared_run *run)
{
	return fmax(UNSEEN_SECONDS, UNSEEN_SHARE_OF_RUN * seen_time(run));
}

typedef double figure_of_run(const struct compared_run *run);

static double mean_of(const struct comparison *comparison, enum side side, figure_of_run *figure)
{
	double sum = 0;

	EACH(run, comparison->runs)
		sum += run->side == side ? figure(run) : 0;
	return sum / (double)comparison->run_counts[side];
}

/* Work that moves out of sight would look like a gain, and work that comes into it like a loss. */
static void check_unseen(struct comparison *comparison, figure_of_run *figure, const char *kind,
			 const char *what)
{
	double before = mean_of(comparison, BEFORE, figure),
	       after = mean_of(comparison, AFTER, figure);
	double seen = mean_of(comparison, BEFORE, seen_time);
	bool may_hide_failure =
		comparison->limits.time >= 0 && after > before &&
		mean_of(comparison, AFTER, seen_time) + after >
			(1 + comparison->limits.time) * (seen + before) &&
		mean_of(comparison, AFTER, seen_time) <= (1 + comparison->limits.time) * seen;

	if (fabs(after - before) >
		    mean_of(comparison, after > before ? AFTER : BEFORE, least_unseen_time) &&
	    (may_hide_failure || fabs(after - before) > UNSEEN_SHARE_OF_ITSELF * before))
		refuse_or_warn(comparison, kind,
			       format_string("the CPU time %s went from %.2f s to %.2f s", what,
					     before, after));
}

static void check_profiled_share(struct comparison *comparison)
{
	double unprofiled = mean_of(comparison, AFTER, unprofiled_time);
	double all = unprofiled + mean_of(comparison, AFTER, seen_time);

	if (!diff_has_choice(comparison) && unprofiled > MOST_UNPROFILED * all &&
	    unprofiled > MOST_UNPROFILED_SECONDS)
		diff_refuse(comparison,
			    "%.2f s of the %.2f s of CPU time is in no profile; --process chooses "
			    "what is to be judged",
			    unprofiled, all);
}

/* Counts are compared only if every run has them, and none has lost any. */
static void check_counts(struct comparison *comparison)
{
	const char *without = NULL, *inexact = NULL;
	bool has_any = false, is_coarse = false;

	for (size_t i = 0; i < comparison->runs.count; i++) {
		const struct compared_run *run = &comparison->runs.items[i];

		is_coarse |= run->profile.range.has_coarse_calls;
		has_any |= comparison->whole.by_run[i].calls > 0;
		if (comparison->whole.by_run[i].calls == 0)
			without = run->name;
		else if (!run->quality.has_exact_calls && !run->profile.is_plain)
			inexact = run->name;
	}

	const char *name = without ? without : inexact;
	const char *problem =
		without	    ? "has no call counts (compile with -pg, or use gmon run --count)"
		: is_coarse ? "has calls on both sides of an edge of the range; counts are exact "
			      "only between marks"
			    : "lacks some of its calls";

	comparison->has_calls = !name;
	if (name && comparison->limits.calls >= 0)
		PUSH(comparison->gate.obstacles,
		     format_string("the limit on calls cannot be checked: %s %s", name, problem));
	else if (name && has_any)
		warnings_add(&comparison->warnings, "calls-not-compared",
			     "only times are compared: %s %s", name, problem);
}

/* How long gmon attach watched, or 0. */
static double attached_time(const struct compared_run *run)
{
	const struct stretch range = range_hull(&run->profile), all = profile_extent(&run->profile);

	EACH(process, run->profile.processes)
		if (process->numbers[PROCESS_ATTACHED])
			return seconds_of(lesser(range.end, all.end) -
					  lesser(greater(range.start, all.start), all.end));
	return 0;
}

bool diff_lacks_kernel_time(const struct compared_run *run)
{
	return profile_first_process(&run->profile)->numbers[PROCESS_ATTACHED] ==
	       ATTACHED_WITHOUT_KERNEL;
}

/* An attached profile is of a stretch of time, and not of a job. */
static void check_attached(struct comparison *comparison)
{
	double before = mean_of(comparison, BEFORE, attached_time),
	       after = mean_of(comparison, AFTER, attached_time);

	if (before > 0 && after > 0 &&
	    fabs(after - before) > UNSEEN_SHARE_OF_RUN * before + UNSEEN_SECONDS)
		refuse_or_warn(
			comparison, "attached",
			format_string("gmon attach watched for %.2f s before, and for %.2f s "
				      "after; give both the same --duration, or use --to",
				      before, after));
	else if ((before > 0) != (after > 0))
		refuse_or_warn(comparison, "attached",
			       format_string("one side is a whole run, and the other only the part "
					     "that gmon attach saw"));
}

/* Its limits would pass whatever became slower in the kernel. */
static void check_rights(struct comparison *comparison)
{
	static const char problem[] = "not every run has kernel time by function, so functions are "
				      "compared in user code only; attach with the same rights";
	size_t lacking = 0;

	EACH(run, comparison->runs)
		lacking += diff_lacks_kernel_time(run);
	if (lacking == 0 || lacking == comparison->runs.count)
		return;
	diff_refuse(comparison, "%s", problem);
	if (!diff_has_limits(comparison))
		warnings_add(&comparison->warnings, "attached", "%s", problem);
}

void diff_check(struct comparison *comparison)
{
	EACH(run, comparison->runs)
		check_files(comparison, run);
	check_endings(comparison);
	check_sums(comparison);
	check_survivors(comparison);
	check_attached(comparison);
	check_rights(comparison);
	check_unseen(comparison, unprofiled_time, "unseen-work", "that is in no profile");
	check_unseen(comparison, paused_time, "paused", "for which recording was paused");
	check_counts(comparison);
	if (comparison->has_calls && comparison->limits.calls >= 0)
		check_unseen(comparison, uncounted_time, "unseen-work",
			     "of processes without call counts");
	if (comparison->gate.obstacles.count == 0)
		check_profiled_share(comparison);
}
