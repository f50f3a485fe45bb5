/* gmon run: starts a program with the library preloaded, and says what it left. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/control/requests.h"
#include "tool/model/input.h"
#include "tool/run/run.h"
#include "tool/util/duration.h"

/* As a shell reports it. */
enum { STATUS_NOT_FOUND = 127 };

static char *find_program(const char *name)
{
	char *found = run_find_program(name);

	if (!found) {
		say("cannot run %s: %s", name,
		    access(name, X_OK) == 0 ? "not in PATH; put ./ before it" : strerror(ENOENT));
		exit(STATUS_NOT_FOUND);
	}
	return found;
}

/* Returns the directory that the run has got. */
static char *set_directory(const char *typed)
{
	char *wanted = format_string("%s", typed);

	for (size_t length = strlen(wanted); length > 1 && wanted[length - 1] == '/';)
		wanted[--length] = '\0';

	char *directory = run_claim_directory(wanted);
	/* Absolute, so that children that change directory write to the same place. */
	char *absolute = realpath(directory, NULL);

	if (!absolute)
		fail("cannot use %s: %s", directory, strerror(errno));
	setenv("GMON_DETAIL", absolute, 1);
	if (strcmp(directory, wanted) != 0) {
		say("another gmon run is using %s, so this one writes to %s", wanted, directory);
		/* That run has the usual name too. */
		if (!getenv("GMON_OUT_PREFIX"))
			setenv("GMON_OUT", "gmon.out.%p", 0);
	}
	free(absolute);
	free(wanted);
	return directory;
}

/* The library knows the units and the limits; this catches what is no number at all. */
static void check_number(const char *flag, const char *typed)
{
	if (typed && strspn(typed + strspn(typed, " +"), "0123456789.") == 0)
		command_misused(&run_command, "--%s takes a number, not '%s'", flag, typed);
}

/* In much of the world a point, and in the rest a comma, sets off the thousands. */
static void check_rate(const char *typed)
{
	if (typed && fnmatch("*[0-9][.,][0-9][0-9][0-9]*([ \t\r\n])?(hz)*([ \t\r\n])", typed,
			     FNM_EXTMATCH | FNM_CASEFOLD) == 0)
		command_misused(&run_command,
				"--hz %s is ambiguous, as '.' and ',' can each mark thousands or "
				"decimals; write a whole number, such as 1000 or 1",
				typed);
}

static void check_values(const char *clock, const char *source, const char *outside)
{
	if (clock)
		command_choice(&run_command, "clock", clock,
			       (const char *[]){ "cpu", "wall", NULL });
	if (source)
		command_choice(&run_command, "source", source,
			       (const char *[]){ "auto", "timer", "perf", NULL });
	if (outside)
		command_choice(&run_command, "outside", outside,
			       (const char *[]){ "caller", "drop", NULL });
}

static void set_counting(const char *typed, char *const *command)
{
	const bool is_bare = strcmp(typed, "count") == 0 || !typed[strspn(typed, " \t")];
	char *program = run_find_program(*command);

	if (is_bare && !program && command[1] && strcmp(command[1], "--") == 0)
		command_misused(
			&run_command,
			"--count takes its libraries after an equals sign, as in --count=%s",
			*command);
	setenv("GMON_COUNT", is_bare ? "1" : typed, 1);
	free(program);
}

/* In the library's own unit, so that it need not know every way of writing a time. */
static void set_duration(const char *variable, const char *flag, const char *typed)
{
	if (!typed)
		return;

	double seconds = duration_read(&run_command, flag, typed, false);
	char *value = format_string("%.6f", seconds);

	if (seconds < 1e-6 && strcmp(flag, "duration") == 0)
		command_misused(&run_command, "--duration %s would record nothing", typed);
	setenv(variable, value, 1);
	free(value);
}

static void set_part_of_run(const char *paused, const char *delay, const char *duration)
{
	if (paused && delay)
		command_misused(&run_command, "give --paused to wait for 'gmon ctl resume', or "
					      "--delay to wait for a time, but not both");
	if (paused)
		setenv("GMON_PAUSED", "1", 1);
	set_duration("GMON_DELAY", "delay", delay);
	set_duration("GMON_DURATION", "duration", duration);
}

/* All of the run's programs count the delay from this moment, and obey what is asked after it. */
static void note_start(const char *directory)
{
	struct timespec now;

	requests_prepare(directory);
	clock_gettime(CLOCK_REALTIME, &now);

	char *value = format_string("%lld%09ld", (long long)now.tv_sec, now.tv_nsec);

	setenv(CONTROL_RUN_VARIABLE, value, 1);
	free(value);
}

static int run(int count, char **arguments)
{
	enum { HZ, CLOCK, SOURCE, OUTSIDE, INTERVAL, OUT, PREFIX, SCHED, VERBOSE, SETTINGS };
	static const char *const names[SETTINGS] = {
		"GMON_HZ",  "GMON_CLOCK",      "GMON_SOURCE", "GMON_OUTSIDE", "GMON_INTERVAL",
		"GMON_OUT", "GMON_OUT_PREFIX", "GMON_SCHED",  "GMON_VERBOSE"
	};
	const char *values[SETTINGS] = { 0 }, *directory = USUAL_DIRECTORY, *quiet = NULL,
		   *no_names = NULL, *counts = NULL, *paused = NULL, *delay = NULL,
		   *duration = NULL;
	const struct flag flags[] = {
		{ "detail", 'o', "DIR", "write the profile here (default gmon.data)", &directory },
		{ "count", 0, FLAG_OPTIONAL "LIBRARIES]",
		  "count calls without -pg, in these libraries too", &counts },
		{ "hz", 'F', "N", "samples per second of a thread, up to 20000", &values[HZ] },
		{ "clock", 0, "cpu|wall", "wall samples blocked threads too", &values[CLOCK] },
		{ "sched", 0, NULL, "log context switches, for 'gmon sched'", &values[SCHED] },
		{ "interval", 'i', "SECONDS", "also write the profile this often",
		  &values[INTERVAL] },
		{ "delay", 0, "SECONDS", "start recording only after this long", &delay },
		{ "duration", 0, "SECONDS", "record for this long, and write the profile",
		  &duration },
		{ "paused", 0, NULL, "start recording only at 'gmon ctl resume'", &paused },
		{ "source", 0, "auto|timer|perf", "where samples come from", &values[SOURCE] },
		{ "outside", 0, "caller|drop", "what gmon.out does with library time",
		  &values[OUTSIDE] },
		{ "out", 0, "PATTERN", "name gmon.out, with %p, %h, %e and %r", &values[OUT] },
		{ "out-prefix", 0, "PREFIX", "name gmon.out PREFIX.<pid>", &values[PREFIX] },
		{ "verbose", 'v', NULL, "have each process say what it recorded",
		  &values[VERBOSE] },
		{ "no-names", 0, NULL, "do not save names; the profile will need its binaries",
		  &no_names },
		{ "quiet", 'q', NULL, "do not say what was written", &quiet },
		{ 0 },
	};
	char **command = command_parse(&run_command, flags, count, arguments, true);

	if (!*command)
		command_misused(&run_command, "name the program to run");
	check_number("hz", values[HZ]);
	check_rate(values[HZ]);
	check_number("interval", values[INTERVAL]);
	check_values(values[CLOCK], values[SOURCE], values[OUTSIDE]);
	for (int i = 0; i < SETTINGS; i++)
		if (values[i])
			setenv(names[i], i >= SCHED ? "1" : values[i], 1);

	set_part_of_run(paused, delay, duration);
	if (counts)
		set_counting(counts, command);

	struct launch launch = { .program = find_program(*command),
				 .is_quiet = quiet,
				 .saves_names = !no_names,
				 .gmon_out_before = run_gmon_out_time() };

	run_preload_library();
	launch.counts = run_prepare_counting();
	launch.directory = set_directory(directory);
	note_start(launch.directory);

	int status = run_child(launch.program, command);

	requests_remove_if_unused(launch.directory);
	run_conclude(&launch);
	run_end_like(status);
}

const struct command run_command = {
	"run",
	"[OPTION...] -- COMMAND [ARGUMENT...]",
	"Run a program and its children, and profile them",
	"  gmon run -- ./app input.txt\n"
	"  gmon run --count=libz -- ./app\n"
	"  gmon run --clock wall --interval 10 -- ./server\n"
	"  gmon run --delay 30 --duration 1min -- ./server\n"
	"  mpirun -n 4 gmon run -- ./solver\n",
	run,
};
