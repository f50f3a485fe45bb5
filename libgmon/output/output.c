#include "libgmon/output/output.h"

#include <string.h>

#include "base/os/valgrind.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/message.h"
#include "base/process/modules.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "libgmon/output/call_totals.h"
#include "libgmon/output/contents.h"
#include "libgmon/output/cpu_accounting.h"
#include "libgmon/output/destination.h"
#include "libgmon/output/sched_spool.h"
#include "profil/sched/sched_log.h"

struct output {
	struct file file;
	bool has_complained;	 /* about a periodic write, which would otherwise repeat itself */
	char snapshot[PATH_MAX]; /* the last write, if the process meant to go on */
	struct stat snapshot_status;
};

static const struct occasion *current;

static void fill_detail(struct sink *sink)
{
	contents_of_detail(sink, current->ending, current->signal);
}

static struct output gmon_out, detail;

static const char *working_directory(char buffer[PATH_MAX])
{
	return SYS(getcwd, buffer, PATH_MAX) < 0 ? "." : buffer;
}

static const char *joined(char buffer[PATH_MAX], const char *directory, const char *name)
{
	struct text path = text_start(buffer, PATH_MAX);

	if (name[0] != '/')
		text_add(&path, "%s%s", directory, strcmp(directory, "/") == 0 ? "" : "/");
	text_add(&path, "%s", name);
	return buffer;
}

static bool try_in(struct file *file, const char *directory, const struct destination *destination)
{
	char path[PATH_MAX];

	return directory && *directory &&
	       file_write(file, joined(path, directory, destination->name),
			  destination->if_taken) == 0;
}

static bool fall_back(struct file *file, const struct destination *wanted,
		      const struct destination *last_resort, const char *here)
{
	const char *start = process.starting_directory, *temporary = process_variable("TMPDIR");

	return (wanted->name[0] != '/' && wanted->if_taken != GIVE_UP && strcmp(here, start) != 0 &&
		try_in(file, start, wanted)) ||
	       try_in(file, start, last_resort) ||
	       try_in(file, temporary && *temporary ? temporary : "/tmp", last_resort);
}

/* Write OUTPUT to WANTED; failing that, somewhere else, and say where. */
static int write_somewhere(struct output *output, const struct destination *wanted,
			   const struct destination *last_resort)
{
	char directory[PATH_MAX], failed_path[PATH_MAX], setting[32];
	struct file *file = &output->file;
	int cause = file_write(file, wanted->name, wanted->if_taken);

	if (cause == -EEXIST && wanted->if_taken == GIVE_UP)
		cause = file_write(file, last_resort->name, last_resort->if_taken);
	if (cause == 0)
		return 0;

	const char *here = working_directory(directory);
	struct text source = TEXT_IN(setting);

	joined(failed_path, here, file->path);
	if (wanted->setting)
		text_add(&source, " (from %s)", wanted->setting);

	bool is_elsewhere = fall_back(file, wanted, last_resort, here);

	if (!current->is_periodic || !output->has_complained) {
		if (is_elsewhere)
			message_say("cannot write %s%s: %s; wrote %s instead", failed_path, setting,
				    message_cause(cause), file->path);
		else
			message_say(
				"cannot write %s%s: %s; nor could it go to the starting directory "
				"or TMPDIR, so this profile is lost",
				failed_path, setting, message_cause(cause));
	}
	output->has_complained = true;
	return is_elsewhere ? 0 : cause;
}

static void retract_snapshot(struct output *output)
{
	struct stat there;

	if (sys_stat(output->snapshot, &there, AT_SYMLINK_NOFOLLOW) == 0 &&
	    file_is_same(&output->snapshot_status, &there))
		SYS(unlinkat, AT_FDCWD, output->snapshot, 0);
	output->snapshot[0] = '\0';
}

static int deliver(struct output *output, const struct destination *wanted,
		   const struct destination *last_resort)
{
	int result = write_somewhere(output, wanted, last_resort);

	if (result < 0)
		return result;
	/* One that is left where the process was before would be counted twice. */
	if (!file_is_same(&output->snapshot_status, &output->file.last_written))
		retract_snapshot(output);
	output->snapshot[0] = '\0';
	if (current->is_periodic || current->ending == ENDING_EXEC)
		joined(output->snapshot, output->file.directory, output->file.path);
	output->snapshot_status = output->file.last_written;
	return 0;
}

static int write_gmon_out(void)
{
	struct destination wanted, last_resort;

	destination_choose(&wanted);
	destination_by_pid(&last_resort);
	gmon_out.file.fill = contents_of_gmon_out;
	gmon_out.file.extension = "";
	return deliver(&gmon_out, &wanted, &last_resort);
}

static int write_detail(void)
{
	struct destination wanted = { .if_taken = ADD_SUFFIX, .setting = "GMON_DETAIL" };
	struct destination last_resort = { .if_taken = ADD_SUFFIX };
	struct text name = TEXT_IN(last_resort.name);
	const char *program = process_name();

	/* Not hidden, not an option, and short enough to leave room for the rest. */
	while (*program == '.' || *program == '-')
		program++;
	text_add_bytes(&name, program, strlen(program) < 128 ? strlen(program) : 128);
	text_add(&name, "%s.%d", *program ? "" : "process", process.pid);
	joined(wanted.name, settings.detail_directory, name.string);
	file_make_directory(settings.detail_directory);
	detail.file.fill = fill_detail;
	detail.file.extension = DETAIL_SUFFIX;

	int result = deliver(&detail, &wanted, &last_resort);

	if (result == 0)
		sched_spool_note_written(&detail.file);
	return result;
}

static int write_to_path(const char *path)
{
	static struct file file = { .fill = contents_of_gmon_out, .extension = "" };

	if (!image.high)
		return -ENOTSUP;
	return *path ? file_write(&file, path, REPLACE) : -ENOENT;
}

static int write_usual_files(void)
{
	bool is_ending = current->ending != ENDING_SNAPSHOT;
	bool wants_gmon_out = image.high && !current->detail_only;
	int gmon_out_result = wants_gmon_out ? write_gmon_out() : 0;
	int detail_result = settings.detail ? write_detail() : 0;

	if (is_ending && settings.verbose) {
		if (wants_gmon_out && gmon_out_result == 0)
			message_say("wrote %s", gmon_out.file.path);
		if (settings.detail && detail_result == 0)
			message_say("wrote %s", detail.file.path);
	}
	if (is_ending && (settings.verbose || cpu_accounting_is_poor()))
		cpu_accounting_say();
	if (is_ending)
		losses_say();
	return gmon_out_result ? gmon_out_result : detail_result;
}

static void write_on_stack(void *result)
{
	valgrind_hush(true);
	/* First, since no sample explains the time that the rest takes. */
	cpu_accounting_begin_write();
	if (!current->path)
		call_totals_update_threads(current->ending != ENDING_SNAPSHOT);
	if (settings.detail)
		modules_refresh(call_totals_collect);
	call_totals_collect();
	sched_log_collect();
	*(int *)result = current->path ? write_to_path(current->path) : write_usual_files();
	valgrind_hush(false);
}

int output_write(const struct occasion *occasion)
{
	int result = 0;

	current = occasion;
	lock_run_on_stack(write_on_stack, &result);
	current = NULL;
	return result;
}

void output_retract_snapshots(void)
{
	retract_snapshot(&gmon_out);
	retract_snapshot(&detail);
	sched_spool_clear();
}

void output_start_in_child(void)
{
	gmon_out.snapshot[0] = detail.snapshot[0] = '\0';
	gmon_out.file.last_written = detail.file.last_written = (struct stat){ 0 };
	gmon_out.has_complained = detail.has_complained = false;
}
