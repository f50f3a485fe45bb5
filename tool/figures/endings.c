#include "tool/figures/endings.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* A routine ending is minor if the process used less time than either of these. */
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
		bool is_routine, bool is_minor)
{
	int status = ending_status(wait_status);
	struct ending *ending = AT_OR_PUSH(
		finder->endings, index_add_string(&finder->keys, (uint64_t)status, name),
		(struct ending){ .status = status, .is_routine = true, .is_minor = true });

	if (ending->processes++ == 0) {
		char *how = ending_words(wait_status);

		ending->words = format_string("%s (pid %" PRIu64 ") %s", name, pid, how);
		free(how);
	}
	ending->is_routine &= is_routine;
	ending->is_minor &= is_minor;
}

static int wait_status_of(const struct process *process)
{
	return process->numbers[PROCESS_ENDING] == ENDING_SIGNAL
		       ? WTERMSIG((int)process->numbers[PROCESS_SIGNAL])
		       : W_EXITCODE((uint8_t)process->numbers[PROCESS_EXIT_STATUS], 0);
}

static uint64_t status_of(const struct process *process)
{
	return (uint64_t)ending_status(wait_status_of(process));
}

/* Programs tell their helpers to stop, and such tools as grep answer with a status. */
static bool may_be_routine(int wait_status)
{
	int signal = WTERMSIG(wait_status);

	return WIFEXITED(wait_status) || signal == SIGPIPE || signal == SIGTERM ||
	       signal == SIGINT || signal == SIGHUP;
}

static void add_processes(struct finder *finder, const struct profile *profile)
{
	struct index pids = { 0 }, passed_on = { 0 }, final = { 0 };
	double cpu = 0;

	EACH(process, profile->processes) {
		index_add(&pids, process->host_number, process->numbers[PROCESS_PID]);
		if (process->is_selected)
			index_add(&passed_on, process->numbers[PROCESS_PARENT_PID],
				  status_of(process));
		cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
	}
	EACH(run, profile->runs)
		index_add(&final, (uint64_t)ending_status(run->wait_status), 0);
	EACH(process, profile->processes)
		if (index_find(&pids, process->host_number, process->numbers[PROCESS_PARENT_PID]) ==
		    NONE)
			index_add(&final, status_of(process), 0);
	EACH(process, profile->processes) {
		const uint64_t *numbers = process->numbers, status = status_of(process);
		bool is_routine = may_be_routine(wait_status_of(process)) &&
				  index_find(&final, status, 0) == NONE;

		/* A shell that only passed on its child's status is not worth a word. */
		if (!process->is_selected || status == 0 ||
		    index_find(&passed_on, numbers[PROCESS_PID], status) != NONE)
			continue;
		add(finder, process->name, numbers[PROCESS_PID], wait_status_of(process),
		    is_routine,
		    is_routine && seconds_of(numbers[PROCESS_CPU_NS]) <
					  fmax(NOTABLE_SHARE * cpu, NOTABLE_SECONDS));
		index_add(&finder->statuses, status, 0);
	}
	index_free(&pids);
	index_free(&passed_on);
	index_free(&final);
}

ending_list endings_find(const struct profile *profile)
{
	struct finder finder = { 0 };

	add_processes(&finder, profile);

	/* The record has the status of a command that left no profile, too. */
	EACH(run, profile->runs)
		if (run->wait_status && run->sightings.count > 0 &&
		    index_find(&finder.statuses, (uint64_t)ending_status(run->wait_status), 0) ==
			    NONE)
			add(&finder, run->sightings.items->name, run->sightings.items->pid,
			    run->wait_status, false, false);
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
		if (!ending->is_minor)
			warnings_add(warnings, "ending", "%s", ending->words);
	endings_free(&endings);
}
