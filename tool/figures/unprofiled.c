#include "tool/figures/unprofiled.h"

#include <math.h>
#include <string.h>

#define NS_PER_SECOND UINT64_C(1000000000)

/* A pid is taken for the same process's if the two moments are at most this far apart. */
#define SAME_PROCESS_NS (10 * NS_PER_SECOND)

/* A process that seems to begin this long before its run may still be of it. */
#define LEEWAY_NS (NS_PER_SECOND / 100)

/* Less time than either of these is not worth a warning. */
#define LEAST_SECONDS 0.05
#define LEAST_SHARE 0.02

#define STARTING "it takes that long to start, before its profile begins"

/* A pid's life.  It leaves one profile for each program that it runs, or none. */
struct life {
	const struct process *last;
	double cpu;	 /* in all of its profiles */
	double start_up; /* before and between them */
	double planning; /* in children, which the kernel's totals have */
};

struct part {
	const char *name, *why;
	size_t processes;
	double seconds;
};

struct account {
	const struct profile *profile;
	uint64_t *starts; /* by process, on the clock of the run's record */
	LIST(struct life) lives;
	struct index pids; /* by host and pid */
	LIST(uint32_t) latest_lives;
	double seconds, profiled;
	size_t strays; /* profiles that began before the run did */
	struct index part_names;
	LIST(struct part) parts;
};

static uint64_t start_of(const struct account *account, const struct process *process)
{
	return account->starts[process - account->profile->processes.items];
}

static uint64_t end_of(const struct account *account, const struct process *process)
{
	return start_of(account, process) + process->numbers[PROCESS_ELAPSED_NS];
}

/* The kernel's count for the pid when the profile was written. */
static double clock_of(const struct process *process)
{
	return seconds_of(process->numbers[PROCESS_CPU_BEFORE_NS]) +
	       seconds_of(process->numbers[PROCESS_CPU_NS]);
}

static struct life *life_of(const struct account *account, uint32_t host, uint64_t pid)
{
	uint32_t position = index_find(&account->pids, host, pid);

	return position == NONE ? NULL : AT(account->lives, *AT(account->latest_lives, position));
}

static void add_profile(struct account *account, const struct process *process)
{
	uint32_t pid =
		index_add(&account->pids, process->host_number, process->numbers[PROCESS_PID]);
	struct life *life = NULL;
	double before = seconds_of(process->numbers[PROCESS_CPU_BEFORE_NS]);

	if (pid == account->latest_lives.count)
		PUSH(account->latest_lives, NONE);
	else
		life = AT(account->lives, *AT(account->latest_lives, pid));
	if (life && life->last->numbers[PROCESS_ENDING] == ENDING_EXEC) {
		before = fmax(0, before - clock_of(life->last));
	} else {
		*AT(account->latest_lives, pid) = (uint32_t)account->lives.count;
		PUSH(account->lives, (struct life){ 0 });
		life = LAST(account->lives);
	}
	life->last = process;
	life->start_up += before;
	life->planning += seconds_of(process->numbers[PROCESS_PLANNING_NS]);
	life->cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
	account->profiled += seconds_of(process->numbers[PROCESS_CPU_NS]);
}

static void find_lives(struct account *account)
{
	struct start {
		uint64_t moment;
		const struct process *process;
	};
	LIST(struct start) in_order = { 0 };

	EACH(process, account->profile->processes)
		PUSH(in_order, (struct start){ start_of(account, process), process });
	SORT_BY_KEY(in_order);
	EACH(start, in_order)
		add_profile(account, start->process);
	free(in_order.items);
}

static void add_part(struct account *account, const char *name, const char *why, double seconds)
{
	char *both = format_string("%s\n%s", name, why);
	struct part *part =
		AT_OR_PUSH(account->parts, index_add_string(&account->part_names, 0, both),
			   (struct part){ .name = name, .why = why });

	part->processes++;
	part->seconds += seconds;
	free(both);
}

/* From the first start to the last end of the records that one host has. */
struct span {
	uint64_t started, ended;
};

/* The process may have a host name of its own, in a container, so all hosts are tried. */
static struct life *life_seen(const struct account *account, const struct seen_process *seen,
			      uint32_t host)
{
	size_t hosts = account->profile->boot_times.count;

	for (size_t i = 0; i < hosts && (i == 0 || host == NONE); i++) {
		struct life *life = life_of(account, host == NONE ? (uint32_t)i : host, seen->pid);

		if (life && end_of(account, life->last) + SAME_PROCESS_NS >= seen->first_seen &&
		    start_of(account, life->last) <= seen->last_seen + SAME_PROCESS_NS)
			return life;
	}
	return NULL;
}

/* Returns the time that SEEN left out of its profiles, as far as it was seen. */
static double add_sighting(struct account *account, const struct seen_process *seen, uint32_t host)
{
	const struct life *life = life_seen(account, seen, host);
	uint64_t ending = life ? life->last->numbers[PROCESS_ENDING] : ENDING_EXEC;
	double missing = seconds_of(seen->cpu_ns) - (life ? clock_of(life->last) : 0);
	const char *why = seen->obstacle;

	if (life && seen->is_running && end_of(account, life->last) > seen->last_seen)
		/* The run's total has this much of what the process went on to record. */
		account->seconds -= life->cpu + life->start_up - fmax(0, -missing);
	if (missing <= 0 || ending == ENDING_EXIT || ending == ENDING_SIGNAL)
		return 0;
	if (strcmp(why, RUN_OBSTACLE_PLANNING) == 0)
		return 0;
	if (!*why)
		why = seen->is_running ? "it was still running when the command ended"
				       : "it was killed by SIGKILL, or ended by a raw system call; "
					 "--interval SECONDS writes snapshots";
	add_part(account, seen->name, why, missing);
	return missing;
}

static bool is_inside(const struct account *account, const struct life *life,
		      const struct span *span)
{
	return end_of(account, life->last) >= span->started &&
	       end_of(account, life->last) <= span->ended;
}

/* With no record of the run, the first process of each tree has the kernel's total for it. */
static void add_unrecorded(struct account *account, const struct life *life)
{
	const struct process *process = life->last;

	if (life_of(account, process->host_number, process->numbers[PROCESS_PARENT_PID]))
		account->seconds -= life->cpu;
	else
		account->seconds +=
			life->start_up + seconds_of(process->numbers[PROCESS_CHILDREN_CPU_NS]);
}

static uint32_t host_named(const struct profile *profile, const char *name)
{
	EACH(process, profile->processes)
		if (strcmp(process->host, name) == 0)
			return process->host_number;
	return NONE;
}

/*
 * A run's record reads the wall clock once, and each process at its own start.  The clock may have
 * been stepped in between, so a process is placed by the monotonic clock, from the run's first.
 */
static void find_starts(struct account *account)
{
	const struct profile *profile = account->profile;

	account->starts = allocate(profile->processes.count, sizeof *account->starts);
	for (size_t i = 0; i < profile->processes.count; i++)
		account->starts[i] = AT(profile->processes, i)->numbers[PROCESS_STARTED_UNIX_NS];
	EACH(run, profile->runs) {
		uint32_t host = host_named(profile, run->host);
		uint64_t first = UINT64_MAX, offset = 0;

		EACH(process, profile->processes) {
			uint64_t wall = process->numbers[PROCESS_STARTED_UNIX_NS];

			if (process->host_number == host && wall >= run->started &&
			    wall <= run->ended &&
			    process->numbers[PROCESS_STARTED_MONOTONIC_NS] < first) {
				first = process->numbers[PROCESS_STARTED_MONOTONIC_NS];
				offset = wall - first;
			}
		}
		EACH(process, profile->processes) {
			uint64_t start = process->numbers[PROCESS_STARTED_MONOTONIC_NS];

			if (process->host_number == host && start >= first &&
			    start + offset <= run->ended)
				account->starts[process - profile->processes.items] =
					start + offset;
		}
	}
}

static void settle(struct account *account)
{
	const struct profile *profile = account->profile;
	struct span *spans = allocate(profile->boot_times.count, sizeof *spans);
	double certain = 0;

	EACH(run, profile->runs) {
		uint32_t host = host_named(profile, run->host);

		if (host != NONE && (!spans[host].ended || run->started < spans[host].started))
			spans[host].started = run->started;
		if (host != NONE && run->ended > spans[host].ended)
			spans[host].ended = run->ended;
		account->seconds += seconds_of(run->cpu_ns);
		EACH(seen, run->sightings)
			certain += add_sighting(account, seen, host);
	}
	EACH(life, account->lives) {
		const struct span *span = &spans[life->last->host_number];

		if (!span->ended) {
			add_unrecorded(account, life);
		} else if (start_of(account, life->last) + LEEWAY_NS < span->started) {
			account->strays++;
			continue;
		} else if (is_inside(account, life, span)) {
			account->seconds -= life->cpu;
		} else {
			account->seconds += life->start_up;
		}
		add_part(account, life->last->name,
			 life->last->numbers[PROCESS_WAS_RESET]
				 ? "its profile was reset after that time"
				 : STARTING,
			 life->start_up);
		certain += life->start_up;
		account->seconds -= life->planning;
	}
	/* The kernel forgets the children of a process that ignores SIGCHLD. */
	if (account->seconds < certain)
		account->seconds = certain;
	free(spans);
}

static struct account account_of(const struct profile *profile)
{
	struct account account = { .profile = profile };

	EACH(process, profile->processes)
		if (profile->is_plain || !process->is_selected || profile->range.words)
			return account;
	find_starts(&account);
	find_lives(&account);
	settle(&account);
	return account;
}

static void free_account(struct account *account)
{
	free(account->starts);
	free(account->lives.items);
	free(account->latest_lives.items);
	free(account->parts.items);
	index_free(&account->pids);
	index_free(&account->part_names);
}

double unprofiled_seconds(const struct profile *profile)
{
	struct account account = account_of(profile);

	free_account(&account);
	return account.seconds;
}

static int compare_parts(const void *left, const void *right)
{
	return ORDER(((const struct part *)right)->seconds, ((const struct part *)left)->seconds);
}

void unprofiled_add_warnings(warning_list *warnings, const struct profile *profile)
{
	struct account account = account_of(profile);
	double total = account.seconds + account.profiled, rest = account.seconds, starting = 0;
	double least = total * LEAST_SHARE > LEAST_SECONDS ? total * LEAST_SHARE : LEAST_SECONDS;

	if (account.strays > 0)
		warnings_add(warnings, "mixed-runs",
			     "%zu of these processes began before the run did, and were probably "
			     "left running by an earlier one; --process chooses among them",
			     account.strays);
	EACH(part, account.parts)
		starting += strcmp(part->why, STARTING) == 0 ? part->seconds : 0;
	if (account.seconds >= least)
		warnings_add(warnings, "unprofiled",
			     "%.2f s of the run's %.2f s of CPU time is in no profile%s",
			     account.seconds, total,
			     starting > account.seconds / 2 ? ": mostly start-up" : "");
	SORT(account.parts, compare_parts);
	EACH(part, account.parts) {
		if (account.seconds < least || part->seconds < least / 2)
			break;
		warnings_add(warnings, "unprofiled-program",
			     "%s (%zu process%s) has at least %.2f s of it: %s", part->name,
			     part->processes, part->processes == 1 ? "" : "es", part->seconds,
			     part->why);
		/* The first warning has this, and nothing can be done about it. */
		if (strcmp(part->why, STARTING) == 0)
			warnings_set_brief(warnings, "%s", "");
		rest -= part->seconds;
	}
	if (rest >= least) {
		warnings_add(warnings, "unprofiled-program",
			     "%.2f s of it went on ending processes, or on processes that left "
			     "no profile and were too short to be named",
			     rest);
		warnings_set_brief(warnings, "%s",
				   rest < account.seconds / 2
					   ? ""
					   : "most of it went on ending processes, or on short "
					     "ones with no profile");
	}
	free_account(&account);
}
