/* gmon compare: runs two commands in turn until gmon diff can tell them apart, or alike. */
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/parse.h"
#include "tool/commands/commands.h"
#include "tool/commands/diff.h"
#include "tool/elf/saved.h"
#include "tool/figures/endings.h"
#include "tool/model/input_runs.h"
#include "tool/run/run.h"
#include "tool/run/series.h"
#include "tool/util/clock.h"
#include "tool/util/duration.h"
#include "tool/util/file.h"

enum { USUAL_MOST_RUNS = 30, MOST_RUNS = 1000, STATUS_UNSETTLED = 9, STATUS_NO_SUCH_COMMAND = 127 };

/* A look reads every run, so between looks the runs get this many times as long as it took. */
enum { RUNNING_PER_LOOKING = 3 };

static const char *const side_names[] = { [BEFORE] = "before", [AFTER] = "after" };

struct session {
	struct comparison *comparison;
	char **lines;		     /* the two commands */
	string_list commands[SIDES]; /* as words */
	bool is_stored[SIDES];	     /* the line names runs that were made earlier */
	char *directory, *log;
	size_t pairs; /* that are complete */
	size_t warm_ups, most_runs;
	double most_seconds;
	bool is_fixed; /* the number of runs is */
	bool is_quiet;
};

static const char *output = "gmon.compare", *runs, *most_runs, *most_time = "5min", *warm_ups,
		  *quiet;

static const struct flag own_flags[] = {
	{ "runs", 'r', "N", "run each exactly N times, and not until it is settled", &runs },
	{ "max-runs", 0, "N", "stop after N runs of each (default 30)", &most_runs },
	{ "max-time", 0, "TIME", "start no more pairs after this long (default 5min)", &most_time },
	{ "warmup", 0, "N", "first run each N times unrecorded (default 1)", &warm_ups },
	{ "output", 'o', "DIR", "keep the runs here (default gmon.compare)", &output },
	{ "quiet", 'q', NULL, "show no progress", &quiet },
	{ 0 },
};

/* Where the files go and what is said are this command's to choose. */
static bool is_passed_on(const struct flag *flag)
{
	static const char *const others[] = { "detail", "out", "out-prefix", "quiet", "verbose" };

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (strcmp(flag->name, others[i]) == 0)
			return false;
	return true;
}

static const struct flag *all_flags(void)
{
	static LIST(struct flag) flags;

	for (const struct flag *flag = own_flags; flag->name; flag++)
		PUSH(flags, *flag);
	for (const struct flag *flag = diff_flags; flag->name; flag++)
		PUSH(flags, *flag);
	for (const struct flag *flag = run_flags; flag->name; flag++)
		if (is_passed_on(flag))
			PUSH(flags, *flag);
	PUSH(flags, (struct flag){ 0 });
	return flags.items;
}

static size_t read_count(const char *flag, const char *typed, size_t usual, size_t least)
{
	double count = command_number(&compare_command, flag, typed, (double)usual);

	if (count < (double)least || count > MOST_RUNS || count != floor(count))
		command_misused(&compare_command,
				"--%s takes a whole number from %zu to %d, not '%s'", flag, least,
				MOST_RUNS, typed);
	return (size_t)count;
}

static bool names_runs(const char *line)
{
	struct stat status;

	return file_begins(line, SAVED_MAGIC) ||
	       (stat(line, &status) == 0 && S_ISDIR(status.st_mode));
}

/* A shell would be in the profile, so it is used only if needed, and then for both. */
static void find_commands(struct session *session)
{
	bool needs_shell = false;

	for (enum side side = BEFORE; side < SIDES; side++) {
		session->commands[side] = series_split_command(session->lines[side]);
		needs_shell |= !session->is_stored[side] && session->commands[side].count == 0;
	}
	for (enum side side = BEFORE; side < SIDES && needs_shell; side++) {
		strings_free(&session->commands[side]);
		session->commands[side] =
			series_shell_command(session->lines[side], run_count_setting());
	}
	if (needs_shell && run_count_setting())
		setenv(SERIES_SHELL_VARIABLE, "1", 1);
}

static struct session read_session(int count, char **arguments)
{
	struct session session = { .lines = command_parse(&compare_command, all_flags(), count,
							  arguments, false) };
	char **lines = session.lines;

	if (!lines[BEFORE] || !lines[AFTER] || lines[SIDES] || parse_is_blank(lines[BEFORE]) ||
	    parse_is_blank(lines[AFTER]))
		command_misused(
			&compare_command,
			"give two commands, each in quotes, as in './old input' './new input'");
	if (names_runs(lines[AFTER]))
		command_misused(&compare_command,
				"%s is not a command; 'gmon diff' compares runs that are recorded",
				lines[AFTER]);
	if (runs && most_runs)
		command_misused(&compare_command, "give --runs or --max-runs, but not both");
	session.comparison = diff_from_flags(&compare_command);
	session.comparison->labels[BEFORE] = lines[BEFORE];
	session.comparison->labels[AFTER] = lines[AFTER];
	session.is_stored[BEFORE] = names_runs(lines[BEFORE]);
	find_commands(&session);
	session.is_fixed = runs;
	session.is_quiet = quiet;
	session.most_runs = runs ? read_count("runs", runs, 0, 1)
				 : read_count("max-runs", most_runs, USUAL_MOST_RUNS, 1);
	session.warm_ups = read_count("warmup", warm_ups, 1, 0);
	session.most_seconds = duration_read(&compare_command, "max-time", most_time, false);
	return session;
}

static double seconds_now(void)
{
	return (double)clock_ns(CLOCK_MONOTONIC) / 1e9;
}

static char *path_of(const struct session *session, enum side side, const char *ending)
{
	return format_string("%s/%s%s", session->directory, side_names[side], ending);
}

/* A process that outlives a warm-up may write there later, so that is kept apart from the runs. */
static char *run_path(const struct session *session, enum side side, size_t number)
{
	if (number == 0)
		return format_string("%s/warm-up", session->directory);
	return format_string("%s/%s/%zu", session->directory, side_names[side], number);
}

/* A gmon.out goes with the run's other files, so that the user's own is not replaced. */
static char *out_flag(const struct session *session, const char *path)
{
	char *real = allocated(realpath(session->directory, NULL)), *flag = format_string("--out=");

	for (const char *at = real; *at; at++)
		append_string(&flag, "", *at == '%' ? "%c%%" : "%c", *at);
	append_string(&flag, "", "%s/gmon.out", path + strlen(session->directory));
	free(real);
	return flag;
}

static string_list run_words(const struct session *session, enum side side, const char *path)
{
	string_list words = { 0 };

	PUSH(words, format_string("run"));
	PUSH(words, format_string("--quiet"));
	PUSH(words, format_string("--detail=%s", path));
	PUSH(words, out_flag(session, path));
	for (const struct flag *flag = run_flags; flag->name; flag++) {
		const char *value = *flag->value;

		if (value && is_passed_on(flag))
			PUSH(words, value == flag->name
					    ? format_string("--%s", value)
					    : format_string("--%s=%s", flag->name, value));
	}
	PUSH(words, format_string("--"));
	EACH(word, session->commands[side])
		PUSH(words, format_string("%s", *word));
	return words;
}

/* Returns false if it failed or was interrupted.  A NUMBER of 0 is for warming up. */
static bool run_once(const struct session *session, enum side side, size_t number)
{
	if (session->is_stored[side])
		return true;
	if (series_signal())
		return false;

	char *path = run_path(session, side, number);
	string_list words = run_words(session, side, path);
	int status = series_run_gmon(&words, session->log);
	bool has_profile = input_holds_profile(path);
	bool has_ended_well =
		!status || session->comparison->allowed_statuses[ending_status(status)];

	if (!series_signal() && !(has_ended_well && has_profile)) {
		char *how =
			has_ended_well ? format_string("left no profile") : ending_words(status);

		series_show_log(session->log);
		say("'%s' %s%s", session->lines[side], how,
		    ending_status(status) == STATUS_NO_SUCH_COMMAND
			    ? ", as for a command that is not found"
		    : !has_profile ? ""
		    : strchr(session->lines[side], ' ')
			    ? "; if that is as it should be, give --allow-status"
			    : "; put any arguments in quotes with it, or give --allow-status");
		free(how);
	}
	if (number == 0)
		series_remove(path);
	strings_free(&words);
	free(path);
	return has_ended_well && has_profile && !series_signal();
}

static void add_runs(const struct session *session, char *before, char *after)
{
	char *operands[] = { session->is_stored[BEFORE] ? session->lines[BEFORE] : before, "vs",
			     after, NULL };

	session->comparison->chance_share =
		session->is_fixed ? 1 : diff_chance_share(session->pairs);
	diff_add_runs(session->comparison, &compare_command, operands);
}

/* In a child, since loading can end a command. */
static int look(void *argument)
{
	const struct session *session = argument;

	add_runs(session, path_of(session, BEFORE, ""), path_of(session, AFTER, ""));
	diff_load(session->comparison);
	if (session->comparison->limits.calls >= 0 && !session->comparison->has_calls)
		return STATUS_OK;
	if (session->pairs == 1 && session->most_runs > 1)
		return STATUS_UNSETTLED;
	diff_judge(session->comparison);
	return diff_is_settled(session->comparison) ? STATUS_OK : STATUS_UNSETTLED;
}

static bool run_pair(struct session *session)
{
	double moments[SIDES + 1] = { seconds_now() };

	for (enum side side = BEFORE; side < SIDES; side++) {
		if (!run_once(session, side, session->pairs + 1))
			return false;
		moments[side + 1] = seconds_now();
	}
	session->pairs++;
	if (session->is_quiet)
		return true;

	char *before = session->is_stored[BEFORE]
			       ? copy_string(NULL, 0)
			       : format_string("before took %.2f s, ", moments[1] - moments[0]);

	say("run %zu of %s%zu: %safter took %.2f s", session->pairs,
	    session->is_fixed ? "" : "at most ", session->most_runs, before,
	    moments[2] - moments[1]);
	free(before);
	return true;
}

static bool wants_look(const struct session *session, bool is_due)
{
	/* One pair shows whether there are counts to judge. */
	if (session->pairs == 1)
		return session->comparison->limits.calls >= 0;
	return session->pairs == DIFF_FIRST_LOOK || (session->pairs > DIFF_FIRST_LOOK && is_due);
}

/* Returns false if a run failed or was interrupted. */
static bool run_pairs(struct session *session)
{
	double start = seconds_now(), next_look = start;

	if (session->warm_ups > 0 && !session->is_quiet)
		say("warming up");
	for (size_t i = 0; i < session->warm_ups; i++)
		if (!run_once(session, BEFORE, 0) || !run_once(session, AFTER, 0))
			return false;
	while (run_pair(session)) {
		double now = seconds_now();
		bool is_last = session->pairs == session->most_runs ||
			       (!session->is_fixed && now - start >= session->most_seconds);

		if (!session->is_fixed && (is_last || wants_look(session, now >= next_look))) {
			if (ending_status(series_call(look, session, session->log)) !=
			    STATUS_UNSETTLED)
				return !series_signal();
			if (is_last && !session->is_quiet)
				say("stopped at --max-%s; a change that is beyond noise below "
				    "holds, but more runs could show others",
				    session->pairs == session->most_runs ? "runs" : "time");
			next_look = seconds_now() + RUNNING_PER_LOOKING * (seconds_now() - now);
		}
		if (is_last)
			return true;
	}
	return false;
}

/* One file has the names once, and not for each run.  Returns where SIDE's runs are now. */
static char *pack_side(const struct session *session, enum side side)
{
	char *directory = path_of(session, side, ""), *pack = path_of(session, side, ".pack");
	char *unfinished = run_path(session, side, session->pairs + 1);
	char *words[] = { "pack", "-o", pack, "--", directory };

	series_remove(unfinished);
	free(unfinished);
	if (!session->is_stored[side] &&
	    series_run_gmon(&(string_list){ words, COUNT_OF(words), 0 }, session->log) != 0) {
		free(pack);
		return directory;
	}
	series_remove(directory);
	free(directory);
	return pack;
}

static void make_directories(struct session *session)
{
	session->directory = series_make_directory(output);
	session->log = format_string("%s/errors", session->directory);
	for (enum side side = BEFORE; side < SIDES; side++) {
		char *path = path_of(session, side, "");

		if (mkdir(path, 0777) != 0)
			fail("cannot make %s: %s", path, strerror(errno));
		free(path);
	}
}

static int run(int count, char **arguments)
{
	static struct session session;
	int status = STATUS_FAILED;

	session = read_session(count, arguments);
	make_directories(&session);
	series_catch_signals();

	bool is_whole = run_pairs(&session);

	if (session.pairs == 0) {
		series_remove(session.directory);
	} else {
		char *before = pack_side(&session, BEFORE), *after = pack_side(&session, AFTER);

		unlink(session.log);
		if (!session.is_quiet || !is_whole)
			say("%s%zu run%s of each %s in %s", series_signal() ? "interrupted; " : "",
			    session.pairs, session.pairs == 1 ? "" : "s",
			    session.pairs == 1 ? "is" : "are", session.directory);
		if (is_whole || series_signal()) {
			if (series_signal())
				PUSH(session.comparison->gate.gaps,
				     format_string("the runs were interrupted"));
			add_runs(&session, before, after);
			status = diff_show();
		}
	}
	if (series_signal()) {
		fflush(stdout);
		run_end_like(series_signal());
	}
	return status;
}

const struct command compare_command = {
	"compare",
	"[OPTION...] 'BEFORE' 'AFTER'",
	"Run two commands in turn until it is clear what changed",
	"  gmon compare './app-old input' './app-new input'\n"
	"  gmon compare --count --fail-over calls=2%,time=10% base/app head/app\n"
	"  gmon compare --runs 5 baseline.pack './app input'\n",
	run,
};
