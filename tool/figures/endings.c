#include "tool/figures/endings.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* A child that was told to stop is not mentioned if it used less time than either of these. */
#define NOTABLE_SHARE 0.02
#define NOTABLE_SECONDS 0.02

struct finder {
	ending_list endings;
	struct index keys, statuses;
};

int ending_status(int wait_status)
{
	return WIFSIGNALED(wait_status) ? SIGNAL_STATUS + WTERMSIG(wait_status)
					: WEXITSTATUS(wait_status);
}

char *ending_words(int wait_status)
{
	return WIFSIGNALED(wait_status)
		       ? format_string("was ended by signal %d (%s)", WTERMSIG(wait_status),
				       strsignal(WTERMSIG(wait_status)))
		       : format_string("exited with status %d", WEXITSTATUS(wait_status));
}

static void add(struct finder *finder, const char *name, uint64_t pid, int wait_status,
		bool is_routine)
{
	int status = ending_status(wait_status);
	struct ending *ending =
		AT_OR_PUSH(finder->endings, index_add_string(&finder->keys, (uint64_t)status, name),
			   (struct ending){ .status = status, .is_routine = true });

	if (ending->processes++ == 0) {
		char *how = ending_words(wait_status);

		ending->words = format_string("%s (pid %" PRIu64 ") %s", name, pid, how);
		free(how);
	}
	ending->is_routine &= is_routine;
}

static bool asks_to_stop(int signal)
{
	return signal == SIGPIPE || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

static void add_processes(struct finder *finder, const struct profile *profile)
{
	struct index pids = { 0 }, failures = { 0 };
	double cpu = 0;

	EACH(process, profile->processes) {
		index_add(&pids, process->host_number, process->numbers[PROCESS_PID]);
		cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
	}
	EACH(run, profile->runs)
		index_add(&failures, (uint64_t)ending_status(run->wait_status), 0);
	EACH(process, profile->processes) {
		const uint64_t *numbers = process->numbers;
		int signal = WTERMSIG((int)numbers[PROCESS_SIGNAL]);
		uint64_t status = (uint64_t)ending_status(signal);
		bool is_routine =
			asks_to_stop(signal) && index_find(&failures, status, 0) == NONE &&
			index_find(&pids, process->host_number, numbers[PROCESS_PARENT_PID]) !=
				NONE;

		if (!process->is_selected || numbers[PROCESS_ENDING] != ENDING_SIGNAL ||
		    (is_routine && seconds_of(numbers[PROCESS_CPU_NS]) <
					   fmax(NOTABLE_SHARE * cpu, NOTABLE_SECONDS)))
			continue;
		add(finder, process->name, numbers[PROCESS_PID], signal, is_routine);
		index_add(&finder->statuses, status, 0);
	}
	index_free(&pids);
	index_free(&failures);
}

ending_list endings_find(const struct profile *profile)
{
	struct finder finder = { 0 };

	add_processes(&finder, profile);

	/* A command that has a signal's status is that process, or a shell that passed it on. */
	EACH(run, profile->runs)
		if (run->wait_status && run->sightings.count > 0 &&
		    index_find(&finder.statuses, (uint64_t)ending_status(run->wait_status), 0) ==
			    NONE)
			add(&finder, run->sightings.items->name, run->sightings.items->pid,
			    run->wait_status, false);
	EACH(ending, finder.endings)
		if (ending->processes > 1)
			append_string(&ending->words, ", ", "like %zu more of that name",
				      ending->processes - 1);
	index_free(&finder.keys);
	index_free(&finder.statuses);
	return finder.endings;
}

void endings_free(ending_list *endings)
{
	EACH(ending, *endings)
		free(ending->words);
	free(endings->items);
}

void endings_add_warnings(warning_list *warnings, const struct profile *profile)
{
	ending_list endings = endings_find(profile);

	EACH(ending, endings)
		warnings_add(warnings, "ending", "%s", ending->words);
	endings_free(&endings);
}
