/* Saying what a run left, or why it left nothing. */
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/elf/binary.h"
#include "tool/model/input.h"
#include "tool/run/run.h"
#include "tool/util/say.h"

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
		       "profile a copy without that bit";
	if (!binary_open(&binary, program, "") &&
	    !binary_find_segment(&binary, PT_INTERP, &interpreter))
		obstacle = "it is statically linked, so nothing can be preloaded; link it "
			   "dynamically, or with -static -pg -lgmon";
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

struct timespec run_gmon_out_time(void)
{
	struct stat status;

	return stat("gmon.out", &status) == 0 ? status.st_mtim : (struct timespec){ 0 };
}

void run_say_what_was_written(const struct launch *launch)
{
	struct timespec gmon_out = run_gmon_out_time();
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
