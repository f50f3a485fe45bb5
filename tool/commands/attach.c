/* gmon attach: profiles processes that are already running. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "format/setting.h"
#include "tool/attach/access.h"
#include "tool/attach/attachment.h"
#include "tool/commands/commands.h"
#include "tool/control/screen.h"
#include "tool/load/load_detail.h"
#include "tool/run/directory.h"
#include "tool/run/earlier.h"
#include "tool/run/save_names.h"
#include "tool/util/clock.h"
#include "tool/util/duration.h"
#include "tool/util/file.h"
#include "tool/util/output.h"

static const char *quiet;

/* The directory is taken only at the end, so that a command that is killed moves no earlier run. */
static void check_directory(const char *directory)
{
	char *old = format_string("%s.old", directory);
	const char *const needed[] = { directory,
				       earlier_holds_profile(directory) ? old : directory };

	for (size_t i = 0; i < COUNT_OF(needed); i++) {
		char *place = format_string("%s/.", access(needed[i], F_OK) == 0
							    ? needed[i]
							    : dirname(strdupa(needed[i])));

		if (access(place, W_OK | X_OK) != 0)
			fail("cannot write to %s: %s; -o DIR puts the profile elsewhere", needed[i],
			     strerror(errno));
		free(place);
	}
	free(old);
}

static void say_if_recording(pid_t pid)
{
	char *directory = access_recording_directory(pid);

	if (directory)
		say("process %d is already recording under libgmon; 'gmon ctl dump %s' has more, "
		    "such as any call counts",
		    pid, directory);
	free(directory);
}

static void say_start(const struct attachment *attachment, double duration)
{
	EACH(each, attachment->targets) {
		const struct target *target = *each;
		const uint64_t children = target->recording.children_left_out;

		say("sampling %s (pid %d), with %zu thread%s, until %s", target->last.name,
		    target->pid, target->tasks.count, target->tasks.count == 1 ? "" : "s",
		    isinf(duration) ? "Ctrl-C" : "the time is up");
		if (children > 0)
			say("its %" PRIu64
			    " earlier child%s left out; add $(pgrep -P %d) to sample "
			    "such too",
			    children, children == 1 ? " is" : "ren are", target->pid);
	}
}

static double seconds_since(uint64_t moment)
{
	return (double)((uint64_t)clock_ns(CLOCK_MONOTONIC) - moment) / 1e9;
}

/* A terminal gets one line that changes; a log gets a line each time that the time has doubled. */
static void sample(struct attachment *attachment, double duration)
{
	const bool is_on_terminal = isatty(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp();
	double next_said = quiet ? INFINITY : is_on_terminal ? 0 : 1;

	for (double seconds; (seconds = seconds_since(attachment->began)) < duration;) {
		if (seconds >= next_said) {
			fprintf(stderr, "%sgmon: %.0f s, %" PRIu64 " samples%s",
				is_on_terminal ? "\r" : "", seconds, attachment->samples,
				is_on_terminal ? " " : "\n");
			fflush(stderr);
			next_said = is_on_terminal ? seconds + 0.2 : 2 * next_said;
		}
		if (screen_wait(fmin(attachment_patience(attachment), duration - seconds)) ==
			    SCREEN_INTERRUPTED ||
		    !attachment_step(attachment))
			break;
	}
	attachment_end(attachment);
	events_stop(&attachment->events);
	if (is_on_terminal && !quiet)
		fputc('\n', stderr);
}

static string_list paths;
static const char *unfinished;

/* A failure to write puts the earlier profile back. */
static void undo_saving(void)
{
	if (!unfinished)
		return;
	EACH(path, paths)
		unlink(*path);
	directory_leave(unfinished, false);
}

/* A process has a file for each program that it has run. */
static void write_files(const struct attachment *attachment, const char *directory)
{
	unfinished = directory;
	atexit(undo_saving);
	EACH(file, attachment->files) {
		char *path = format_string("%s/%s" DETAIL_SUFFIX, directory, file->path);

		for (int number = 2; access(path, F_OK) == 0; number++) {
			free(path);
			path = format_string("%s/%s.%d" DETAIL_SUFFIX, directory, file->path,
					     number);
		}

		struct output output = output_open(path);

		fwrite(file->bytes, 1, file->size, output.stream);
		output_close(&output);
		PUSH(paths, path);
	}
	unfinished = NULL;
}

/* Whether DIRECTORY has a profile from this command that is whole, and has no sample. */
static bool holds_no_samples(const char *directory)
{
	string_list earlier = { 0 };
	struct profile profile;
	size_t offset;

	input_list_directory(directory, DETAIL_SUFFIX, &earlier);

	bool is_empty = earlier.count > 0;

	profile_start(&profile, (struct load_options){ .keeps_quiet = true });
	for (size_t i = 0; is_empty && i < earlier.count; i++) {
		struct input input = { .path = *AT(earlier, i), .kind = INPUT_DETAIL };
		uint64_t modified;

		input.bytes = (void *)file_read_regular(input.path, &input.size, &modified);
		is_empty = input.bytes && !load_detail(&profile, &input, &offset) &&
			   profile.processes.count > 0 &&
			   LAST(profile.processes)->numbers[PROCESS_ATTACHED] &&
			   !LAST(profile.processes)->numbers[PROCESS_SAMPLED_NS];
		free(input.bytes);
	}
	profile_free(&profile);
	strings_free(&earlier);
	return is_empty;
}

static void save(const struct attachment *attachment, const char *wanted, bool saves_names)
{
	if (attachment->files.count == 0)
		fail("the process ended before it could be sampled");

	/* Tries at an idle process would otherwise push out the last profile that has samples. */
	const bool is_retry = attachment->samples == 0 && holds_no_samples(wanted);
	const char *directory = directory_claim(wanted);
	const bool is_usual = strcmp(directory, USUAL_DIRECTORY) == 0;
	struct profile profile = { 0 };

	write_files(attachment, directory);
	if (saves_names) {
		saved_load_run(&profile, &paths, true);
		saved_write_beside(&profile, directory, *AT(paths, 0));
	}
	if (is_retry && strcmp(directory, wanted) == 0)
		earlier_drop_last(directory);
	directory_leave(directory, false);
	if (strcmp(directory, wanted) != 0)
		say("a gmon run is using %s, so this profile is in %s", wanted, directory);
	if (!quiet) {
		const size_t count = input_count_processes(&paths);

		warnings_say(&profile.name_warnings);
		say("wrote %s (%zu process%s, %" PRIu64 " samples); next: gmon report%s%s",
		    directory, count, count == 1 ? "" : "es", attachment->samples,
		    is_usual ? "" : " ", is_usual ? "" : directory);
	}
	profile_free(&profile);
	strings_free(&paths);
}

static void read_pids(const char *typed, number_list *pids)
{
	if (!attachment_read_pids(typed, pids))
		command_misused(&attach_command, "'%s' is no pid; pgrep finds that of a program",
				typed);
}

static int run(int count, char **arguments)
{
	const char *typed_directory = USUAL_DIRECTORY, *hz = NULL, *limit = NULL, *no_names = NULL;
	const char *process = NULL;
	const struct flag flags[] = {
		{ "duration", 0, "SECONDS", "stop after this long (default: at Ctrl-C)", &limit },
		{ "detail", 'o', "DIR", "write the profile here (default gmon.data)",
		  &typed_directory },
		{ "process", 'p', "PID", "the same as giving the pid alone", &process },
		{ "hz", 'F', "N", "samples per second of a thread, up to 20000", &hz },
		{ "no-names", 0, NULL, "do not save names; the profile will need its binaries",
		  &no_names },
		{ "quiet", 'q', NULL, "show no progress, and do not say what was written", &quiet },
		{ 0 },
	};
	char **operands = command_parse(&attach_command, flags, count, arguments, false);
	const double duration =
		limit ? duration_read(&attach_command, "duration", limit, false) : INFINITY;
	int64_t rate = USUAL_ATTACH_RATE;
	const char *problem = hz ? setting_parse(SETTING_HZ, hz, &rate) : NULL;
	char *directory = directory_tidy(typed_directory);
	number_list pids = { 0 };
	struct attachment attachment;

	if (problem)
		command_misused(&attach_command, "--hz %s %s", hz, problem);
	if (duration < 1e-3)
		command_misused(&attach_command, "--duration %s would record nothing", limit);
	if (process)
		read_pids(process, &pids);
	for (char **operand = operands; *operand; operand++)
		read_pids(*operand, &pids);
	if (pids.count == 0)
		command_misused(&attach_command, "give the pid of a running process");
	check_directory(directory);
	EACH(pid, pids)
		say_if_recording(*pid);
	signal(SIGPIPE, SIG_IGN);
	screen_catch_signals();
	attachment_open(&attachment, &pids, (uint64_t)rate);
	attachment_begin(&attachment);
	if (!quiet)
		say_start(&attachment, duration);
	sample(&attachment, duration);
	save(&attachment, directory, !no_names);
	attachment_close(&attachment);
	free(pids.items);
	free(directory);
	return STATUS_OK;
}

const struct command attach_command = {
	"attach",
	"[OPTION...] PID...",
	"Profile a process that is already running",
	"  gmon attach --duration 10 $(pgrep -x redis-server) && gmon report\n"
	"  gmon attach -F 1000 -o slow.data 4242\n",
	run,
};
