/* gmon run: starts a program with the library preloaded, and says what it left. */
#include "tool/run.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/binary.h"
#include "tool/command.h"
#include "tool/input.h"

#define LIBRARY "libgmon.so.0"

/* As a shell reports it. */
enum { STATUS_NOT_FOUND = 127 };

/* The library's directory, reached from this command's as LIBDIR is from BINDIR. */
static char *library_directory(void)
{
	char own[PATH_MAX + 1] = "";
	size_t shared = 0;

	for (size_t i = 0; BINDIR[i] && BINDIR[i] == LIBDIR[i]; i++)
		if (BINDIR[i] == '/')
			shared = i;
	if (readlink("/proc/self/exe", own, PATH_MAX) > 0) {
		for (const char *rest = &(BINDIR "/")[shared]; *rest; rest++)
			if (*rest == '/' && strrchr(own, '/'))
				*strrchr(own, '/') = '\0';

		char *moved = format_string("%s%s/" LIBRARY, own, &LIBDIR[shared]);

		if (access(moved, R_OK) == 0) {
			*strrchr(moved, '/') = '\0';
			return moved;
		}
		free(moved);
	}
	if (access(LIBDIR "/" LIBRARY, R_OK) != 0)
		fail("cannot find " LIBRARY " beside this command or in " LIBDIR
		     "; run 'make install'");
	return format_string("%s", LIBDIR);
}

/* Last, so that what the user has set comes first; a sanitizer must. */
static void append_to(const char *name, const char *item)
{
	const char *list = getenv(name);
	char *longer = format_string("%s%s%s", list ? list : "", list && *list ? ":" : "", item);

	setenv(name, longer, 1);
	free(longer);
}

static void preload_library(void)
{
	char *directory = library_directory(), *path = format_string("%s/" LIBRARY, directory);

	if (strchr(path, ':'))
		fail("cannot preload %s: the loader takes no colon in a path", path);
	/* LD_PRELOAD cannot hold a space, but the search path can. */
	if (strchr(path, ' '))
		append_to("LD_LIBRARY_PATH", directory);
	append_to("LD_PRELOAD", strchr(path, ' ') ? LIBRARY : path);
	/* Preloading ASan as well would put it into every child. */
	append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
	free(directory);
	free(path);
}

static char *find_program(const char *name)
{
	char *search = format_string("%s", getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
	char *rest = search, *found = strchr(name, '/') && access(name, F_OK) == 0
					      ? format_string("%s", name)
					      : NULL;
	struct stat status;

	for (char *directory; !found && !strchr(name, '/') && (directory = strsep(&rest, ":"));) {
		found = format_string("%s/%s", *directory ? directory : ".", name);
		if (stat(found, &status) != 0 || !S_ISREG(status.st_mode) ||
		    access(found, X_OK) != 0) {
			free(found);
			found = NULL;
		}
	}
	free(search);
	if (!found) {
		say("cannot run %s: %s", name,
		    access(name, X_OK) == 0 ? "not in PATH; put ./ before it" : strerror(ENOENT));
		exit(STATUS_NOT_FOUND);
	}
	return found;
}

/* Why the loader would not preload into PROGRAM, or NULL. */
static const char *obstacle_in(const char *program)
{
	const char *obstacle = NULL;
	struct binary binary;
	struct stat status;
	GElf_Phdr interpreter;

	if (stat(program, &status) == 0 &&
	    ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
	     (status.st_mode & S_ISGID && status.st_gid != getgid())))
		return "it is set-id (setuid or setgid), so the loader preloads nothing into it; "
		       "profile a "
		       "copy without that bit";
	if (!binary_open(&binary, program, "") &&
	    !binary_find_segment(&binary, PT_INTERP, &interpreter))
		obstacle = "it is statically linked, so nothing can be preloaded; link it "
			   "dynamically, or "
			   "with -static -pg -lgmon";
	binary_close(&binary);
	return obstacle;
}

static bool has_file_of(const string_list *files, pid_t pid)
{
	char *part = format_string(".%d.", pid);
	bool found = false;

	EACH(file, *files)
		found = found || strstr(basename(*file), part);
	free(part);
	return found;
}

static struct timespec modified_at(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_mtim : (struct timespec){ 0 };
}

struct launch {
	const char *program, *directory;
	bool is_quiet;
	pid_t child;
	int status;
	struct timespec gmon_out_before;
};

static void say_what_was_written(const struct launch *launch)
{
	struct timespec gmon_out = modified_at("gmon.out");
	bool has_gmon_out = memcmp(&gmon_out, &launch->gmon_out_before, sizeof gmon_out) != 0;
	bool is_usual = strcmp(launch->directory, USUAL_DIRECTORY) == 0;
	string_list files = { 0 };

	input_list_directory(launch->directory, &files);
	if (!has_file_of(&files, launch->child)) {
		const char *obstacle = obstacle_in(launch->program);

		if (!obstacle && WIFSIGNALED(launch->status) && WTERMSIG(launch->status) == SIGKILL)
			obstacle = "SIGKILL cannot be caught; --interval SECONDS writes snapshots";
		say("no profile of %s is in %s: %s", launch->program, launch->directory,
		    obstacle ? obstacle
			     : "it did not start, ended by a raw system call, or could not write "
			       "there");
	}
	if (files.count > 0 && !launch->is_quiet)
		say("wrote %s (%zu process%s)%s; next: gmon %s%s%s", launch->directory, files.count,
		    files.count == 1 ? "" : "es", has_gmon_out ? " and gmon.out" : "",
		    getenv("GMON_SCHED") ? "sched" : "report", is_usual ? "" : " ",
		    is_usual ? "" : launch->directory);
	strings_free(&files);
}

static void set_directory(const char *directory)
{
	run_prepare_directory(directory);

	/* Absolute, so that children that change directory write to the same place. */
	char *absolute = realpath(directory, NULL);

	if (!absolute)
		fail("cannot use %s: %s", directory, strerror(errno));
	setenv("GMON_DETAIL", absolute, 1);
	free(absolute);
}

/* The library knows the units and the limits; this catches what is no number at all. */
static void check_number(const char *flag, const char *typed)
{
	if (typed && strspn(typed + strspn(typed, " +"), "0123456789.") == 0)
		command_misused(&run_command, "--%s takes a number, not '%s'", flag, typed);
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

static int run(int count, char **arguments)
{
	enum { HZ, CLOCK, SOURCE, OUTSIDE, INTERVAL, OUT, PREFIX, SCHED, VERBOSE, SETTINGS };
	static const char *const names[SETTINGS] = {
		"GMON_HZ",  "GMON_CLOCK",      "GMON_SOURCE", "GMON_OUTSIDE", "GMON_INTERVAL",
		"GMON_OUT", "GMON_OUT_PREFIX", "GMON_SCHED",  "GMON_VERBOSE"
	};
	const char *values[SETTINGS] = { 0 }, *directory = USUAL_DIRECTORY, *quiet = NULL;
	const struct flag flags[] = {
		{ "detail", 'o', "DIR", "write the profile here (default gmon.data)", &directory },
		{ "hz", 'F', "N", "samples per second of a thread, up to 20000", &values[HZ] },
		{ "clock", 0, "cpu|wall", "wall samples blocked threads too", &values[CLOCK] },
		{ "sched", 0, NULL, "log context switches, for 'gmon sched'", &values[SCHED] },
		{ "interval", 'i', "SECONDS", "also write the profile this often",
		  &values[INTERVAL] },
		{ "source", 0, "auto|timer|perf", "where samples come from", &values[SOURCE] },
		{ "outside", 0, "caller|drop", "what gmon.out does with library time",
		  &values[OUTSIDE] },
		{ "out", 0, "PATTERN", "name gmon.out, with %p, %h, %e and %r", &values[OUT] },
		{ "out-prefix", 0, "PREFIX", "name gmon.out PREFIX.<pid>", &values[PREFIX] },
		{ "verbose", 'v', NULL, "have each process say what it recorded",
		  &values[VERBOSE] },
		{ "quiet", 'q', NULL, "do not say what was written", &quiet },
		{ 0 },
	};
	char **command = command_parse(&run_command, flags, count, arguments, true);

	if (!*command)
		command_misused(&run_command, "name the program to run");
	check_number("hz", values[HZ]);
	check_number("interval", values[INTERVAL]);
	check_values(values[CLOCK], values[SOURCE], values[OUTSIDE]);
	for (int i = 0; i < SETTINGS; i++)
		if (values[i])
			setenv(names[i], i >= SCHED ? "1" : values[i], 1);
	/* Or every rank would write the same file. */
	if (run_is_one_of_many() && !getenv(names[PREFIX]))
		setenv(names[OUT], "gmon.out.%r", 0);

	char *trimmed = format_string("%s", directory);

	for (size_t length = strlen(trimmed); length > 1 && trimmed[length - 1] == '/';)
		trimmed[--length] = '\0';

	struct launch launch = { .program = find_program(*command),
				 .directory = trimmed,
				 .is_quiet = quiet,
				 .gmon_out_before = modified_at("gmon.out") };

	preload_library();
	set_directory(launch.directory);
	launch.status = run_child(launch.program, command, &launch.child);
	say_what_was_written(&launch);
	run_end_like(launch.status);
}

const struct command run_command = {
	"run",
	"[OPTION...] -- COMMAND [ARGUMENT...]",
	"Run a program and its children, and profile them",
	"  gmon run -- ./app input.txt\n"
	"  gmon run --clock wall --interval 10 -- ./server\n"
	"  mpirun -n 4 gmon run -- ./solver\n",
	run,
};
