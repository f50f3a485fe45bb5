#include "tool/model/explain.h"

#include <inttypes.h>
#include <string.h>

#include "tool/util/say.h"

enum { FEW_SAMPLES = 25, MOST_REMARKS = 8 };

void explain_losses(const struct profile *profile)
{
	size_t remarks = 0;

	EACH(process, profile->processes) {
		uint64_t pid = process->numbers[PROCESS_PID];

		if (!process->is_selected || profile->is_plain)
			continue;
		if (process->numbers[PROCESS_ENDING] == ENDING_SNAPSHOT && remarks++ < MOST_REMARKS)
			say("%s (pid %" PRIu64
			    ") left only a snapshot, of its first %.2f s: it is still "
			    "running, or was killed",
			    process->name, pid, seconds_of(process->numbers[PROCESS_ELAPSED_NS]));
		EACH(loss, process->losses)
			if (remarks++ < MOST_REMARKS)
				say("%s (pid %" PRIu64 "): %" PRIu64 " %s", process->name, pid,
				    loss->count, loss->description);
	}
	if (remarks > MOST_REMARKS)
		say("and %zu more such remarks; --process shows one process's",
		    remarks - MOST_REMARKS);
}

static bool has_symbol(const struct module *module, const char *name)
{
	EACH(symbol, module->symbols)
		if (symbol->name && strcmp(symbol->name, name) == 0)
			return true;
	return false;
}

/* The selected process that used the most CPU time. */
static const struct process *main_process(const struct profile *profile)
{
	const struct process *best = NULL;

	EACH(process, profile->processes)
		if (process->is_selected &&
		    (!best || process->numbers[PROCESS_CPU_NS] > best->numbers[PROCESS_CPU_NS]))
			best = process;
	return best;
}

static void explain_calls(struct profile *profile)
{
	const struct process *process = main_process(profile);

	EACH(module, profile->modules)
		if (module->has_calls)
			return;
	if (!process)
		return;

	const struct module *program = profile_open_module(profile, process->executable);

	if (profile->is_plain || has_symbol(program, "__gmon_start__"))
		say("%s has no call counts: it was linked with -pg but not compiled with it, or "
		    "main() called nothing that was",
		    program->path);
	else
		say("%s has no call counts, as it was not compiled with -pg; the times do not need "
		    "it",
		    program->path);
}

static void explain_samples(const struct profile *profile)
{
	double seconds = 0;

	EACH(sample, profile->samples)
		seconds += sample->seconds;

	double samples = seconds * (double)profile->rate;

	if (samples < 0.5)
		say("there are no samples: the run was too short, or used no CPU time%s; run it "
		    "for longer, or try 'gmon run --hz 5000' or '--clock wall'",
		    profile->is_plain ? " in the executable itself" : "");
	else if (samples < FEW_SAMPLES)
		say("there are only %.0f samples, so the times are rough: the run was too short; "
		    "run it for longer, or try 'gmon run --hz 5000'",
		    samples);
}

/* A gmon.out has no build id, but another program's arcs fall between this one's functions. */
static void check_program_fits(struct profile *profile)
{
	EACH(arc, profile->arcs) {
		const struct module *program = profile_open_module(profile, arc->callee.module);

		if (arc->callee.module != NO_MODULE &&
		    !symbols_find(&program->symbols, arc->callee.address)) {
			say("the profile has calls to addresses that are no function of %s: it is "
			    "another program, or has been rebuilt since",
			    program->path);
			return;
		}
	}
}

void explain_profile(struct profile *profile)
{
	explain_losses(profile);
	explain_calls(profile);
	explain_samples(profile);
	if (profile->is_plain)
		check_program_fits(profile);
}
