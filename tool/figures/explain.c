#include "tool/figures/explain.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/doctor/advice.h"
#include "tool/figures/endings.h"
#include "tool/figures/unprofiled.h"
#include "tool/figures/unreliable.h"
#include "tool/model/module.h"
#include "tool/util/text.h"

enum { FEW_SAMPLES = 25, MOST_START_UP_SAMPLES = 3 };

/* The first screen has nothing on a smaller share of stacks that were cut short. */
#define LEAST_CUT_SHARE 0.01

/* gmon run says a loss from the size at which the runtime would. */
enum { FEWEST_CUT_AFTER_RUN = 5 };
#define LEAST_CUT_SHARE_AFTER_RUN 0.05
#define LEAST_UNRELIABLE_SHARE 0.01

/* Only the report can mark them, so every other reader needs telling. */
static void add_coverage(warning_list *warnings, const struct profile *profile)
{
	struct index short_counts = { 0 };

	EACH(module, profile->modules)
		if (module->coverage.problem)
			warnings_add(warnings, "not-counted",
				     "the calls of %s were not counted: %s", module->path,
				     module->coverage.problem);
	EACH(arc, profile->arcs) {
		const struct coverage *coverage =
			&profile->modules.items[arc->callee.module].coverage;

		if (!arc->import && coverage->is_asked &&
		    coverage_of(coverage, arc->callee.address) != CALLS_EXACT)
			index_add(&short_counts, arc->callee.module, arc->callee.address);
	}
	if (short_counts.keys.count > 0) {
		warnings_add(warnings, "lower-bounds",
			     "the calls of %zu function%s may be too few; 'gmon report' marks "
			     "those with ≥, and a gmon.out leaves them out",
			     short_counts.keys.count, short_counts.keys.count == 1 ? "" : "s");
		warnings_set_brief(
			warnings,
			"the calls of %zu function%s may be too few, and are marked with ≥",
			short_counts.keys.count, short_counts.keys.count == 1 ? "" : "s");
	}
	index_free(&short_counts);
}

double explain_cut_share(const struct profile *profile)
{
	double cut = 0, sampled = 0, in_stacks = 0;

	EACH(process, profile->processes) {
		if (!process->is_selected || profile->is_plain)
			continue;
		sampled += seconds_of(process->numbers[PROCESS_SAMPLED_NS]);
		EACH(loss, process->losses)
			if (text_starts(loss->name, "stacks-cut"))
				cut += (double)loss->count / (double)process->numbers[PROCESS_RATE];
	}
	EACH(sample, profile->samples)
		in_stacks += sample->seconds;
	return cut > 0 ? cut / fmax(cut, fmax(sampled, in_stacks)) : 0;
}

static void add_cut_stacks(warning_list *warnings, const struct profile *profile,
			   const struct process *process, const struct loss *loss, double share)
{
	const struct module *cause =
		strcmp(loss->name, "stacks-cut") != 0
			? NULL
			: module_without_unwind_entries(
				  profile, (uint32_t)(process - profile->processes.items));
	uint64_t pid = process->numbers[PROCESS_PID];

	/* Start-up code has no unwind tables in any program, and gets a sample now and then. */
	if (!cause && loss->count <= MOST_START_UP_SAMPLES)
		return;

	bool is_generated = cause && (cause->is_jit || cause == AT(profile->modules, NO_MODULE));

	if (is_generated)
		warnings_add(warnings, loss->name,
			     "%s (pid %" PRIu64 "): %" PRIu64
			     " sample(s) lack their callers, mostly in code that is in no file, as "
			     "a JIT compiler's is; turn the JIT off, or have it keep frame "
			     "pointers%s",
			     process->name, pid, loss->count,
			     cause->is_jit ? "" : " and write a perf map for the names");
	else
		warnings_add(warnings, loss->name, "%s (pid %" PRIu64 "): %" PRIu64 " %s%s%s",
			     process->name, pid, loss->count, loss->description,
			     cause ? "; most such code is in " : "", cause ? cause->path : "");
	if (share < LEAST_CUT_SHARE)
		warnings_set_brief(warnings, "%s", "");
	else
		warnings_set_brief(warnings,
				   "%.0f%% of stacks were cut short, so totals are too low%s%s%s",
				   100 * share, cause ? "; " : "",
				   is_generated ? "JIT code"
				   : cause	? cause->name
						: "",
				   cause ? " has no unwind tables" : "");
}

/* The machine or a setting causes these, and so they are the same in every process. */
static const char *brief_of(const struct loss *loss)
{
	if (strcmp(loss->name, "thread-perf") == 0)
		return "sampled by timer, only at the kernel's tick: perf events were refused";
	if (strcmp(loss->name, "rate-cut") == 0)
		return "sampled less often than asked, to stay within GMON_MAX_OVERHEAD";
	return NULL;
}

static void add_loss(warning_list *warnings, const struct process *process, const struct loss *loss)
{
	warnings_add(warnings, loss->name, "%s (pid %" PRIu64 "): %" PRIu64 " %s", process->name,
		     process->numbers[PROCESS_PID], loss->count, loss->description);
	if (brief_of(loss))
		warnings_set_brief(warnings, "%s", brief_of(loss));
}

void explain_add_run_losses(warning_list *warnings, const struct profile *profile, bool is_terse)
{
	bool are_many_cut = explain_cut_share(profile) >= LEAST_CUT_SHARE_AFTER_RUN;
	double cpu = 0;

	EACH(process, profile->processes) {
		cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
		EACH(loss, process->losses)
			if (text_starts(loss->name, "stacks-cut")
				    ? are_many_cut && loss->count >= FEWEST_CUT_AFTER_RUN
				    : !(is_terse && brief_of(loss)) &&
					      !unreliable_covers(profile, process, loss))
				add_loss(warnings, process, loss);
	}
	if (!is_terse || unreliable_seconds(profile) >= LEAST_UNRELIABLE_SHARE * cpu)
		unreliable_add_warnings(warnings, profile);
}

static void add_losses(warning_list *warnings, const struct profile *profile)
{
	double share_cut = explain_cut_share(profile);

	warnings_add_all(warnings, &profile->run_warnings);
	endings_add_warnings(warnings, profile);
	EACH(process, profile->processes) {
		uint64_t pid = process->numbers[PROCESS_PID];

		if (!process->is_selected || profile->is_plain)
			continue;
		if (process->numbers[PROCESS_ENDING] == ENDING_SNAPSHOT)
			warnings_add(warnings, "snapshot",
				     "%s (pid %" PRIu64
				     ") left only a snapshot, of its first %.2f s: it is still "
				     "running, or was killed",
				     process->name, pid,
				     seconds_of(process->numbers[PROCESS_ELAPSED_NS]));
		EACH(loss, process->losses) {
			if (text_starts(loss->name, "stacks-cut"))
				add_cut_stacks(warnings, profile, process, loss, share_cut);
			else if (!unreliable_covers(profile, process, loss))
				add_loss(warnings, process, loss);
		}
	}
	add_coverage(warnings, profile);
	EACH(module, profile->modules)
		if (module->misfit)
			warnings_add(warnings, "wrong-program", "%s", module->misfit);
	warnings_add_all(warnings, &profile->range.warnings);
	unprofiled_add_warnings(warnings, profile);
	unreliable_add_warnings(warnings, profile);
}

/* A program that has nothing to do with -pg never asked for counts, and gets no word on them. */
static void explain_calls(warning_list *warnings, struct profile *profile)
{
	const struct module *program =
		profile_open_module(profile, profile_busiest_process(profile)->executable);
	/* The file at that path may be another by now. */
	struct traits traits = binary_is_at(program->path, program->build_id)
				       ? traits_read(program->path)
				       : (struct traits){ 0 };
	bool has_calls = false;

	if (profile_busiest_process(profile)->numbers[PROCESS_ATTACHED]) {
		warnings_add(warnings, "no-calls",
			     "there are no call counts, as the process was sampled from outside; "
			     "'gmon run --count' has them");
		return;
	}
	EACH(module, profile->modules)
		has_calls |= module->has_calls;
	if (!traits.is_elf && profile->is_plain && !has_calls)
		advice_not_compiled(warnings, program->path);
	if (!traits.is_linked_with_pg || program->coverage.exact > 0)
		return;
	if (advice_on_flags(warnings, program->path, &traits, program->has_calls) && !has_calls)
		warnings_add(warnings, "no-calls",
			     "%s has no call counts: nothing that was compiled with -pg was called "
			     "while it recorded",
			     program->path);
}

static bool has_paused_time(const struct profile *profile)
{
	EACH(process, profile->processes)
		if (process->is_selected && process->numbers[PROCESS_PAUSED_NS] > 0)
			return true;
	return false;
}

bool explain_can_raise_rate(const struct profile *profile)
{
	EACH(process, profile->processes)
		EACH(loss, process->losses)
			if (process->is_selected && (strcmp(loss->name, "thread-perf") == 0 ||
						     strcmp(loss->name, "rate-cut") == 0))
				return false;
	return true;
}

static const char *brief_on_samples(const struct profile *profile, double samples,
				    bool can_raise_rate)
{
	if (samples < 0.5 && profile->waits.are_recorded)
		return "no samples: the run was too short, or only waited; see gmon waits";
	if (samples < 0.5)
		return "no samples: the run was too short, or only waited; try --clock wall";
	return can_raise_rate
		       ? "few samples: the run was too short; run it for longer, or raise --hz"
		       : "few samples: the run was too short; run it for longer";
}

static const char *advice_on_attaching(const struct profile *profile)
{
	uint64_t cpu_ns = 0;

	EACH(process, profile->processes) {
		cpu_ns += process->numbers[PROCESS_CPU_NS];
		EACH(loss, process->losses)
			if (strcmp(loss->name, "earlier-children") == 0)
				return "its children may do the work";
	}
	return cpu_ns > 0 ? "attach for longer, or with a higher -F" : "attach while it is busy";
}

static void explain_samples(warning_list *warnings, const struct profile *profile)
{
	const char *or_faster =
		explain_can_raise_rate(profile) ? ", or try 'gmon run --hz 5000'" : "";
	double samples = 0;

	/* One stack may stand for several periods. */
	EACH(sample, profile->samples)
		samples += sample->variance > 0
				   ? sample->seconds * sample->seconds / sample->variance
				   : 0;

	const char *kind = samples < 0.5 ? "no-samples" : "few-samples";

	/* Then the length of the run is not the cause. */
	if (unreliable_seconds(profile) > 0)
		return;
	if (samples < FEW_SAMPLES && !profile->range.words &&
	    profile_first_process(profile)->numbers[PROCESS_ATTACHED]) {
		warnings_add(warnings, kind, "%.0f samples are too few: the process hardly ran; %s",
			     round(samples), advice_on_attaching(profile));
		return;
	}
	if (samples < 0.5 && has_paused_time(profile))
		warnings_add(warnings, "no-samples",
			     "there are no samples: recording was paused while the program worked; "
			     "use 'gmon ctl resume' while it runs, or a shorter --delay");
	else if (samples < 0.5 && profile->range.words)
		warnings_add(warnings, "no-samples",
			     "there are no samples in this range: it is too short, or the program "
			     "used no CPU time in it; widen it, or record with '--clock wall'");
	else if (samples < FEW_SAMPLES && profile->waits.amounts.count)
		warnings_add(warnings, kind,
			     "threads used too little CPU time to measure it well; their waits for "
			     "each other are timed exactly, as 'gmon waits' shows");
	else if (samples < 0.5)
		warnings_add(warnings, "no-samples",
			     "there are no samples: the run was too short, or used no CPU time%s; "
			     "run it for longer%s or '--clock wall'",
			     profile->is_plain ? " in the executable itself" : "",
			     *or_faster ? or_faster : ",");
	else if (samples < FEW_SAMPLES)
		warnings_add(warnings, "few-samples",
			     "there %s only %.0f sample%s, so the times are rough: %s%s",
			     samples < 1.5 ? "is" : "are", round(samples), samples < 1.5 ? "" : "s",
			     profile->range.words ? "the range has little CPU time; widen it"
						  : "the run was too short; run it for longer",
			     or_faster);
	if (samples < FEW_SAMPLES && !profile->range.words && !has_paused_time(profile))
		warnings_set_brief(warnings, "%s", brief_on_samples(profile, samples, *or_faster));
}

void explain_add_warnings(warning_list *warnings, struct profile *profile)
{
	add_losses(warnings, profile);
	explain_calls(warnings, profile);
	explain_samples(warnings, profile);
}

void explain_losses(const struct profile *profile)
{
	warning_list warnings = { 0 };

	add_losses(&warnings, profile);
	warnings_say(&warnings);
	warnings_free(&warnings);
}
