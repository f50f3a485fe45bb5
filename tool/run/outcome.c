/* The end of a run: saving what only gmon run knows, and saying what it left or why it did not. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/doctor/advice.h"
#include "tool/figures/explain.h"
#include "tool/figures/parts.h"
#include "tool/figures/unprofiled.h"
#include "tool/load/load.h"
#include "tool/run/directory.h"
#include "tool/run/job.h"
#include "tool/run/run.h"
#include "tool/run/save_names.h"
#include "tool/run/tree.h"
#include "tool/util/clock.h"
#include "tool/util/say.h"

struct timespec run_gmon_out_time(void)
{
	struct stat status;

	return stat("gmon.out", &status) == 0 ? status.st_mtim : (struct timespec){ 0 };
}

/* The ranks of a job share the directory. */
static string_list own_files(const char *directory)
{
	string_list all = { 0 }, own = { 0 };
	struct input_head head;

	input_list_directory(directory, DETAIL_SUFFIX, &all);
	if (job_size() == 1)
		return all;
	EACH(path, all)
		if (input_read_head(*path, &head) &&
		    head.numbers[PROCESS_RANK] == (uint64_t)job_rank() + 1)
			PUSH(own, format_string("%s", *path));
	strings_free(&all);
	return own;
}

static bool has_file_of(const string_list *files, uint64_t pid)
{
	char *part = format_string(".%d.", (int)pid);
	bool found = false;

	EACH(file, *files)
		found = found || strstr(basename(*file), part);
	free(part);
	return found;
}

static void give_advice(const struct launch *launch, struct profile *profile)
{
	struct traits traits = traits_read(launch->program);
	warning_list *warnings = &profile->name_warnings;

	if (!traits.is_linked_with_pg || !run_has_patched_program(launch, profile))
		advice_on_flags(warnings, launch->program, &traits, false);
	/* For a rank, the account would be of however many others have ended. */
	if (job_size() == 1) {
		warnings_add_all(warnings, &profile->run_warnings);
		unprofiled_add_warnings(warnings, profile);
	}
}

/* The runtime leaves its losses for gmon run to say. */
static void say_warnings(const struct launch *launch, struct profile *profile)
{
	warning_list losses = { 0 };
	warning_list *warnings = launch->is_quiet ? &losses : &profile->name_warnings;

	explain_add_run_losses(warnings, profile, launch->is_quiet || job_rank() > 0);
	if (!launch->is_quiet)
		give_advice(launch, profile);

	string_list texts = warnings_in_brief(warnings);

	EACH(text, texts)
		say("%s", *text);
	strings_free(&texts);
	warnings_free(&losses);
}

/* A program that is gone may have been linked with -pg. */
static bool may_have_written_gmon_out(const struct launch *launch, const string_list *files)
{
	bool may = launch->counts;
	struct input_head head;

	EACH(file, *files)
		may = may || !input_read_head(*file, &head) || !input_is_elf(head.executable) ||
		      traits_read(head.executable).is_linked_with_pg;
	return may;
}

static bool has_new_gmon_out(const struct launch *launch)
{
	struct timespec now = run_gmon_out_time();

	return memcmp(&now, &launch->gmon_out_before, sizeof now) != 0;
}

static void say_what_was_written(const struct launch *launch, size_t processes, bool has_timed,
				 bool has_waits)
{
	bool has_gmon_out = has_new_gmon_out(launch);
	bool is_usual = strcmp(launch->directory, USUAL_DIRECTORY) == 0;

	say("wrote %s (%zu process%s)%s; next: gmon %s%s%s", launch->directory, processes,
	    processes == 1 ? "" : "es", has_gmon_out ? " and gmon.out" : "",
	    has_timed		   ? "latency"
	    : has_waits		   ? "waits"
	    : getenv("GMON_SCHED") ? "sched"
				   : "report",
	    is_usual ? "" : " ", is_usual ? "" : launch->directory);
}

static void say_still_saving(int signal)
{
	static const char text[] =
		"gmon: saving names from large debug files; --no-names skips this\n";

	(void)signal;
	(void)!write(STDERR_FILENO, text, sizeof text - 1);
}

/* Large debug files take seconds to unpack, which looks like a hang; so after one, it says so. */
static void say_if_slow(bool is_on)
{
	sigset_t alarms;

	sigemptyset(&alarms);
	sigaddset(&alarms, SIGPROF);
	signal(SIGPROF, say_still_saving);
	sigprocmask(SIG_UNBLOCK, &alarms, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = is_on }, NULL);
}

/* A rank reads only its own FILES, since those of the others are still being written. */
static void load_own_run(struct profile *profile, const struct launch *launch,
			 const string_list *files)
{
	string_list all = { 0 };

	if (job_size() == 1)
		all = input_expand((char *[]){ (char *)launch->directory, NULL }, NULL);
	saved_load_run(profile, job_size() == 1 ? &all : files, launch->saves_names);
	selection_apply(profile, (struct selection){ 0 });
	strings_free(&all);
}

static void conclude_profile(const struct launch *launch, const string_list *files,
			     const char *record)
{
	const bool has_counts = launch->counts && job_size() == 1;
	struct profile profile = { 0 };
	struct parts parts = { 0 };

	if (launch->saves_names)
		directory_wait_for_first_names(launch->directory);
	say_if_slow(launch->saves_names && !launch->is_quiet);
	load_own_run(&profile, launch, files);
	/* Saving the names puts back the frames of tail calls, which a gmon.out does not have. */
	if (has_counts)
		parts = parts_make(&profile, BY_PROGRAM);
	if (launch->saves_names)
		saved_write_beside(&profile, launch->directory, *AT(*files, 0));
	say_if_slow(false);
	if (launch->counts)
		run_choose_ranks_programs(files);
	if (has_counts) {
		run_conclude_counting(launch, &parts, has_new_gmon_out(launch));
		/* A gmon.out that is newer than the record would be taken for a later run's. */
		utimensat(AT_FDCWD, record, NULL, 0);
	}
	if (launch->times && job_size() == 1)
		run_conclude_timing(&profile);
	say_warnings(launch, &profile);
	if (!launch->is_quiet) {
		if (launch->naming_flag && !may_have_written_gmon_out(launch, files))
			say("%s had no gmon.out to name: that takes a program linked with -pg, or "
			    "--count; -o names the profile's directory",
			    launch->naming_flag);
		say_what_was_written(launch, input_count_processes(files),
				     launch->times ||
					     (profile.timed.count > 0 && !launch->has_waits),
				     profile.waits.are_recorded);
	}
	parts_free(&parts);
	profile_free(&profile);
}

static char *record_path(const char *directory, const struct run_record *record)
{
	return format_string("%s/.%s.%d.%ld" RUN_RECORD_SUFFIX, directory, basename(record->host),
			     (int)AT(record->sightings, 0)->pid, job_rank() + 1);
}

void run_record_not_found(const char *directory, const char *name)
{
	char host[HOST_NAME_MAX + 1] = "";
	struct seen_process command = { .pid = (uint64_t)getpid(),
					.name = (char *)basename(name),
					.obstacle = (char *)"it was not found" };
	struct run_record record = { .id = directory_run_id(), .host = host };

	gethostname(host, sizeof host - 1);
	record.started = record.ended = (uint64_t)clock_ns(CLOCK_REALTIME);
	PUSH(record.sightings, command);

	char *path = record_path(directory, &record);

	run_record_write(&record, path);
	free(record.sightings.items);
	free(path);
}

static void conclude(const struct launch *launch)
{
	const struct run_record *record = tree_record();
	const struct seen_process *command = AT(record->sightings, 0);
	string_list files = own_files(launch->directory);
	char *path = record_path(launch->directory, record);

	if (!has_file_of(&files, command->pid))
		say("no profile of %s is in %s: %s", launch->program, launch->directory,
		    *command->obstacle ? command->obstacle
				       : "it did not start, ended by a raw system call, or could "
					 "not write there");
	if (launch->has_waits && traits_read(launch->program).is_static)
		say("--waits records nothing in a static program, even with -lgmon; link it "
		    "dynamically");
	run_record_write(record, path);
	if (files.count > 0)
		conclude_profile(launch, &files, path);
	strings_free(&files);
	free(path);
}

/* In a process of its own, so that no failure or interruption can change the exit status. */
void run_conclude(const struct launch *launch)
{
	pid_t worker = fork();
	sigset_t interruptions;
	int status = 0;

	if (worker == 0) {
		sigemptyset(&interruptions);
		sigaddset(&interruptions, SIGINT);
		sigaddset(&interruptions, SIGQUIT);
		sigprocmask(SIG_UNBLOCK, &interruptions, NULL);
		conclude(launch);
		_exit(STATUS_OK);
	}
	if (worker < 0 || waitpid(worker, &status, 0) < 0 || WIFSIGNALED(status))
		say("saving the names and the total CPU time of this run was cut short; keep its "
		    "binaries until 'gmon pack' has read %s",
		    launch->directory);
}
