/* gmon run: starts a program with the library preloaded, and says what it left. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "format/parse.h"
#include "format/setting.h"
#include "tool/commands/commands.h"
#include "tool/control/requests.h"
#include "tool/model/input.h"
#include "tool/run/directory.h"
#include "tool/run/job.h"
#include "tool/run/keeper.h"
#include "tool/run/run.h"
#include "tool/run/tree.h"
#include "tool/util/clock.h"

/* As a shell reports it. */
enum { STATUS_NOT_FOUND = 127 };

static char *find_program(const char *name, const char *wanted)
{
	char *found = run_find_program(name);

	if (found)
		return found;
	say("cannot run %s: %s", name,
	    access(name, X_OK) == 0 ? "not in PATH; put ./ before it" : strerror(ENOENT));
	/* It counts as a run, for readers of the one before, and for a job's other ranks. */
	if (access(wanted, W_OK | X_OK) == 0 || job_size() > 1) {
		const char *directory = directory_claim(wanted);

		run_record_not_found(directory, name);
		directory_leave(directory, false);
	}
	exit(STATUS_NOT_FOUND);
}

/* Returns the directory that the run has got. */
static const char *set_directory(const char *wanted)
{
	const char *directory = directory_claim(wanted);

	if (strcmp(directory, wanted) != 0) {
		say("another gmon run is using %s, so this one writes to %s", wanted, directory);
		/* That run has the usual name too. */
		if (!getenv("GMON_OUT_PREFIX"))
			setenv("GMON_OUT", "gmon.out.%p", 0);
	}
	return directory;
}

/* From FLAG, which may be NULL, or else from the environment.  Returns its value, or -1. */
static int64_t pass_setting(enum setting setting, const struct flag *flag)
{
	const char *name = setting_name(setting), *typed = flag ? *flag->value : NULL;
	int64_t value = -1;

	if (typed)
		setenv(name, flag->argument ? typed : "1", 1);

	const char *text = getenv(name);

	if (!text || (!typed && parse_is_blank(text)))
		return -1;

	const char *problem = setting_parse(setting, text, &value);

	if (problem && typed)
		command_misused(&run_command, "--%s %s %s", flag->name, *typed ? typed : "''",
				problem);
	if (problem)
		command_misused(&run_command, "%s=%s, in the environment, %s", name, text, problem);
	return value;
}

static void check_rate_of_timer(int64_t rate)
{
	struct timespec tick = { 0 };

	/* The resolution of this clock is the kernel's tick, unless the kernel is emulated. */
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);

	long highest = tick.tv_nsec ? (1000000000 + tick.tv_nsec / 2) / tick.tv_nsec : 0;

	if (highest >= 100 && rate > highest)
		command_misused(&run_command, "a timer gives at most %ld samples a second, not %ld",
				highest, (long)rate);
}

/* A flag gives the setting whose place in TYPED it fills. */
static void pass_settings(const struct flag *flags, const char *const typed[SETTINGS])
{
	int64_t values[SETTINGS];

	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		const struct flag *flag = flags;

		while (flag->name && flag->value != &typed[setting])
			flag++;
		values[setting] = pass_setting(setting, flag->name ? flag : NULL);
	}
	if (typed[SETTING_PAUSED] && typed[SETTING_DELAY])
		command_misused(&run_command, "give --paused to wait for 'gmon ctl resume', or "
					      "--delay to wait for a time, but not both");
	if (typed[SETTING_DURATION] && values[SETTING_DURATION] < 1000)
		command_misused(&run_command, "--duration %s would record nothing",
				typed[SETTING_DURATION]);
	if (values[SETTING_SOURCE] == SOURCE_TIMER)
		check_rate_of_timer(values[SETTING_HZ]);
}

/*
 * A word between the options and -- was meant for an option: "--count z", "--sched yes" or
 * "--delay 2 min".  Taken for the command, it would run the wrong program.
 */
static void check_for_stray_words(char *const *arguments, char *const *command)
{
	if (command == arguments + 1 || strcmp(command[-1], "--") == 0)
		return;
	for (char *const *word = command; *word; word++) {
		if (strcmp(*word, "--") != 0)
			continue;
		if (strlen(command[-1]) > 3 &&
		    strncmp(command[-1], "--count", strlen(command[-1])) == 0)
			command_misused(&run_command,
					"--count takes its libraries after an equals sign, as in "
					"--count=%s; or if that is the command, put -- before it",
					*command);
		command_misused(&run_command,
				"'%s' stands before -- but belongs to no option; if it is the "
				"command, put -- before it",
				*command);
	}
}

/* All of the run's programs count the delay from this moment, and obey what is asked after it. */
static void note_start(const char *directory)
{
	requests_prepare(directory);

	char *value = format_string("%lld", (long long)clock_ns(CLOCK_REALTIME));

	setenv(CONTROL_RUN_VARIABLE, value, 1);
	free(value);
}

static const char *values[SETTINGS], *typed_directory = USUAL_DIRECTORY, *quiet, *no_names, *waits,
				     *counts, *prefix, *timed;

/* gmon compare takes these too, and passes them on. */
const struct flag run_flags[] = {
	{ "detail", 'o', "DIR", "write the profile here (default gmon.data)", &typed_directory },
	{ "count", 0, FLAG_OPTIONAL "LIBRARIES]", "count calls without -pg, in these libraries too",
	  &counts },
	{ "latency", 0, "FUNCTIONS", "time every call of these, for 'gmon latency'", &timed },
	{ "hz", 'F', "N", "samples per second of a thread, up to 20000", &values[SETTING_HZ] },
	{ "clock", 0, "cpu|wall", "wall samples blocked threads too", &values[SETTING_CLOCK] },
	{ "sched", 0, NULL, "log context switches, for 'gmon sched'", &values[SETTING_SCHED] },
	{ "waits", 0, NULL, "record waits for other threads, for 'gmon waits'", &waits },
	{ "interval", 'i', "SECONDS", "also write the profile this often",
	  &values[SETTING_INTERVAL] },
	{ "delay", 0, "SECONDS", "start recording only after this long", &values[SETTING_DELAY] },
	{ "duration", 0, "SECONDS", "record for this long, and write the profile",
	  &values[SETTING_DURATION] },
	{ "paused", 0, NULL, "start recording only at 'gmon ctl resume'", &values[SETTING_PAUSED] },
	{ "source", 0, "auto|timer|perf", "where samples come from", &values[SETTING_SOURCE] },
	{ "outside", 0, "caller|drop", "what gmon.out does with library time",
	  &values[SETTING_OUTSIDE] },
	{ "out", 0, "PATTERN", "name gmon.out, with %p, %h, %e and %r", &values[SETTING_OUT] },
	{ "out-prefix", 0, "PREFIX", "name gmon.out PREFIX.<pid>", &prefix },
	{ "verbose", 'v', NULL, "have each process say what it recorded",
	  &values[SETTING_VERBOSE] },
	{ "no-names", 0, NULL, "do not save names; the profile will need its binaries", &no_names },
	{ "quiet", 'q', NULL, "do not say what was written", &quiet },
	{ 0 },
};

const char *run_count_setting(void)
{
	if (!counts)
		return getenv("GMON_COUNT");
	return strcmp(counts, "count") == 0 || parse_is_blank(counts) ? "1" : counts;
}

static void pass_timed_functions(char *const *arguments, char *const *command)
{
	size_t flags = 0;

	for (char *const *word = arguments; word < command; word++)
		flags += strncmp(*word, "--lat", strlen("--lat")) == 0;
	if (flags > 1)
		command_misused(&run_command, "give --latency once, with commas between the names");
	if (!timed[strspn(timed, ", \t\r\n")])
		command_misused(&run_command, "--latency needs the name of a function");
	setenv("GMON_LATENCY", timed, 1);
}

static int run(int count, char **arguments)
{
	char **command = command_parse(&run_command, run_flags, count, arguments, true);

	if (!*command)
		command_misused(&run_command, "name the program to run");
	check_for_stray_words(arguments, command);
	pass_settings(run_flags, values);
	if (prefix)
		setenv("GMON_OUT_PREFIX", prefix, 1);
	if (timed)
		pass_timed_functions(arguments, command);
	if (counts)
		setenv("GMON_COUNT", run_count_setting(), 1);

	char *wanted = directory_tidy(typed_directory);
	struct launch launch = { .program = find_program(*command, wanted),
				 .naming_flag = values[SETTING_OUT] ? "--out"
						: prefix	    ? "--out-prefix"
								    : NULL,
				 .has_waits = waits,
				 .is_quiet = quiet,
				 .saves_names = !no_names,
				 .gmon_out_before = run_gmon_out_time() };

	launch.times = run_prepare_timing(command);
	run_preload_library(waits);
	if (launch.saves_names)
		keeper_listen();
	launch.counts = run_prepare_counting(launch.is_quiet);

	const char *directory = set_directory(wanted);

	free(wanted);
	note_start(directory);

	int status = run_child(launch.program, command, directory);

	launch.directory = directory_find();
	run_conclude(&launch);
	if (directory_leave(launch.directory, tree_has_survivors()))
		requests_remove_if_unused(launch.directory);
	run_end_like(status);
}

const struct command run_command = {
	"run",
	"[OPTION...] -- COMMAND [ARGUMENT...]",
	"Run a program and its children, and profile them",
	"  gmon run -- ./app input.txt\n"
	"  gmon run --count=libz -- ./app\n"
	"  gmon run --latency handle_request -- ./server\n"
	"  gmon run --clock wall --interval 10 -- ./server\n"
	"  gmon run --delay 30 --duration 1min -- ./server\n"
	"  mpirun -n 4 gmon run -- ./solver\n",
	run,
};
