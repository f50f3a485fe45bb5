#include "tool/run/tree.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/plan.h"
#include "tool/doctor/advice.h"
#include "tool/run/directory.h"
#include "tool/run/proc.h"
#include "tool/run/run.h"
#include "tool/util/clock.h"
#include "tool/util/index.h"
#include "tool/util/parallel.h"

#define NS_PER_MS INT64_C(1000000)

/* The pause between looks grows with the run, from the one to the other. */
#define SHORTEST_PAUSE_NS (20 * NS_PER_MS)
#define LONGEST_PAUSE_NS (100 * NS_PER_MS)

/* A large tree is looked at less often, so that looking takes at most 1/200 of a CPU. */
enum { PAUSE_PER_LOOKING = 200 };

enum { TASK_NAME_LENGTH = 15 };

/* What is known of each sighting beyond what is stored. */
struct watch {
	char *executable;
	const char *obstacle; /* in its environment or its ending */
	bool is_planner;
};

static struct run_record record;
static LIST(struct watch) watches;
static struct index births; /* numbers both of those by pid and time of birth */
static number_list outsiders;
static char *own_executable;
static int64_t started_at, next_look;

/* The wall clock may be stepped, so it is read only at the start. */
static uint64_t moment_in_run(void)
{
	return record.started + (uint64_t)(clock_ns(CLOCK_MONOTONIC) - started_at);
}

void tree_start(void)
{
	struct utsname names;

	uname(&names);
	record.id = directory_run_id();
	record.cores = (uint64_t)parallel_cpu_count();
	record.host = format_string("%s", names.nodename);
	record.started = (uint64_t)clock_ns(CLOCK_REALTIME);
	started_at = clock_ns(CLOCK_MONOTONIC);
	next_look = started_at + SHORTEST_PAUSE_NS;
	own_executable = proc_executable(getpid());
	proc_children(getpid(), &outsiders);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* The runtime starts it with this variable alone. */
static bool is_planner(pid_t pid)
{
	char *mark = proc_variable(pid, PLAN_PLANNERS_MARK);
	bool is_marked = mark;

	free(mark);
	return is_marked;
}

static const char *obstacle_in_environment(pid_t pid)
{
	char *preload = proc_variable(pid, "LD_PRELOAD"),
	     *detail = proc_variable(pid, "GMON_DETAIL");
	const char *ours = getenv("GMON_DETAIL"), *obstacle = NULL;

	if (is_planner(pid))
		obstacle = RUN_OBSTACLE_PLANNING;
	else if (!preload || !strstr(preload, "libgmon") || !detail)
		obstacle =
			"it was started without LD_PRELOAD or GMON_DETAIL, as by env -i or sudo; "
			"pass both on";
	else if (ours && strcmp(detail, ours) != 0)
		obstacle = "its profile went to another directory, by GMON_DETAIL or an inner gmon "
			   "run";
	free(preload);
	free(detail);
	return obstacle;
}

static uint32_t sight(pid_t pid, const struct proc_stat *status)
{
	uint32_t position = index_add(&births, (uint64_t)pid, status->birth);
	uint64_t moment = moment_in_run();

	if (position == watches.count) {
		PUSH(watches, (struct watch){ 0 });
		PUSH(record.sightings, (struct seen_process){ .pid = (uint64_t)proc_own_pid(pid),
							      .first_seen = moment });
	}

	struct seen_process *seen = AT(record.sightings, position);
	struct watch *watch = AT(watches, position);
	char *executable = proc_executable(pid);
	bool is_renamed = !seen->name || strcmp(seen->name, status->name) != 0;

	/* Until its exec, the command shows this process's program and environment. */
	if (executable &&
	    (position > 0 || !own_executable || strcmp(executable, own_executable) != 0) &&
	    (!watch->executable || strcmp(executable, watch->executable) != 0)) {
		watch->obstacle = obstacle_in_environment(pid);
		watch->is_planner = is_planner(pid);
	}
	/* A planner that is first seen as it ends has no environment left to show. */
	if (!executable && !seen->name && getenv("GMON_PLANNER") && own_executable &&
	    strncmp(status->name, basename(own_executable), TASK_NAME_LENGTH) == 0)
		watch->obstacle = RUN_OBSTACLE_PLANNING;
	/* One that has ended shows only its name.  If that is new, so is the program. */
	if (executable || is_renamed) {
		free(watch->executable);
		watch->executable = executable;
	}
	free(seen->name);
	seen->name = format_string("%s", status->name);
	seen->last_seen = moment;
	seen->cpu_ns = status->cpu_ns;
	if (watch->is_planner)
		run_note_planner(seen);
	return position;
}

void tree_set_command(pid_t pid, const char *path, pid_t helper)
{
	struct proc_stat status = proc_stat(pid);

	PUSH(outsiders, helper);
	index_add(&births, (uint64_t)pid, status.birth);
	PUSH(watches, (struct watch){ .executable = realpath(path, NULL) });
	/* The kernel will name the process so when it starts the program. */
	PUSH(record.sightings,
	     (struct seen_process){ .pid = (uint64_t)pid,
				    .first_seen = record.started,
				    .name = format_string("%.15s", basename(path)) });
}

static int *outsider(pid_t pid)
{
	EACH(other, outsiders)
		if (*other == pid)
			return other;
	return NULL;
}

static void look_at_all(bool is_last_look)
{
	number_list pids = { 0 };

	proc_children(getpid(), &pids);
	for (size_t i = 0; i < pids.count; i++) {
		pid_t pid = pids.items[i];

		if (outsider(pid))
			continue;

		struct proc_stat status = proc_stat(pid);

		if (status.state && (status.cpu_ns > 0 || is_last_look)) {
			uint32_t position = sight(pid, &status);

			AT(record.sightings, position)->is_running = is_last_look;
		}
		if (is_last_look)
			record.cpu_ns += status.cpu_ns + status.children_cpu_ns;
		proc_children(pid, &pids);
	}
	free(pids.items);
}

int64_t tree_look(void)
{
	int64_t moment = clock_ns(CLOCK_MONOTONIC);

	if (moment < next_look)
		return next_look - moment;

	int64_t cpu_before = clock_ns(CLOCK_THREAD_CPUTIME_ID), pause = (moment - started_at) / 20;

	look_at_all(false);

	int64_t least = (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before) * PAUSE_PER_LOOKING;

	least = least > SHORTEST_PAUSE_NS ? least : SHORTEST_PAUSE_NS;
	pause = pause < LONGEST_PAUSE_NS ? pause : LONGEST_PAUSE_NS;
	pause = pause > least ? pause : least;
	next_look = moment + pause;
	return pause;
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

int tree_reap(pid_t pid)
{
	struct proc_stat last = proc_stat(pid);
	struct rusage usage = { 0 };
	int status = 0, *other = outsider(pid);
	bool is_known = index_find(&births, (uint64_t)pid, last.birth) != NONE;
	uint32_t position =
		!other && last.state && (is_known || last.cpu_ns > 0) ? sight(pid, &last) : NONE;

	wait4(pid, &status, 0, &usage);
	if (!other && AT(record.sightings, 0)->pid == (uint64_t)pid)
		record.wait_status = status;
	if (other)
		*other = 0;
	else
		record.cpu_ns += ns_of(usage.ru_utime) + ns_of(usage.ru_stime);
	if (position != NONE && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		AT(watches, position)->obstacle =
			"it was killed by SIGKILL, which cannot be caught; --interval SECONDS "
			"writes snapshots";
	return status;
}

void tree_stop(void)
{
	look_at_all(true);
	record.ended = moment_in_run();
}

bool tree_has_survivors(void)
{
	EACH(seen, record.sightings)
		if (seen->is_running)
			return true;
	return false;
}

const struct run_record *tree_record(void)
{
	LIST(struct traits) known = { 0 };
	struct index paths = { 0 };

	for (size_t i = 0; i < watches.count; i++) {
		const struct watch *watch = &watches.items[i];
		const char *path = watch->executable ? watch->executable : "";
		const struct traits *traits =
			AT_OR_PUSH(known, index_add_string(&paths, 0, path), traits_read(path));
		const char *why = advice_why_not_loaded(traits);

		why = why ? why : watch->obstacle;
		why = why ? why : advice_why_not_written(traits);
		AT(record.sightings, i)->obstacle = format_string("%s", why ? why : "");
	}
	index_free(&paths);
	free(known.items);
	return &record;
}
