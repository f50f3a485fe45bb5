#include "tool/run/earlier.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/elf/saved.h"
#include "tool/model/input.h"
#include "tool/util/file.h"
#include "tool/util/say.h"

/* After a directory's name.  The second exists for as long as the moves can be undone. */
#define OLD ".old"
#define OLDEST OLD "/.oldest"

/* The record of a run that left no profile, kept beside the run that was put back. */
#define FAILED_RECORD "/.failed" RUN_RECORD_SUFFIX

/* SIGKILL leaves a scheduler log's spool behind. */
static void remove_orphans(const char *directory)
{
	DIR *listing = opendir(directory);

	for (struct dirent *entry; listing && (entry = readdir(listing));)
		if (fnmatch(".gmon-[0-9]*-[0-9]*.log", entry->d_name, 0) == 0 &&
		    getpgid((pid_t)strtol(entry->d_name + strlen(".gmon-"), NULL, 10)) < 0 &&
		    errno == ESRCH)
			unlinkat(dirfd(listing), entry->d_name, 0);
	if (listing)
		closedir(listing);
}

/* A user's gmon.out or notes may have the same suffix.  An empty file is what a crash leaves. */
static string_list own_files(const char *directory)
{
	static const struct {
		const char *suffix, *magic;
	} kinds[] = { { DETAIL_SUFFIX, DETAIL_MAGIC },
		      { SAVED_SUFFIX, SAVED_MAGIC },
		      { RUN_RECORD_SUFFIX, RUN_RECORD_MAGIC } };
	string_list paths = { 0 };
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		string_list found = { 0 };

		input_list_directory(directory, kinds[i].suffix, &found);
		EACH(path, found)
			if (file_begins(*path, kinds[i].magic) ||
			    (i == 0 && stat(*path, &status) == 0 && S_ISREG(status.st_mode) &&
			     status.st_size == 0))
				PUSH(paths, format_string("%s", *path));
		strings_free(&found);
	}
	return paths;
}

/* From DIRECTORY with FROM after its name to the same with TO; or, if TO is NULL, to nowhere. */
static bool move_files(const char *directory, const char *from, const char *to)
{
	char *source = format_string("%s%s", directory, from);
	string_list paths = own_files(source);
	bool is_done = true;

	for (size_t i = 0; i < paths.count && is_done; i++) {
		const char *path = paths.items[i];
		char *target = to ? format_string("%s%s/%s", directory, to, basename(path)) : NULL;

		is_done = (target ? rename(path, target) : unlink(path)) == 0;
		if (!is_done && target)
			say("cannot move %s to %s%s: %s", path, directory, to, strerror(errno));
		else if (!is_done)
			say("cannot remove %s: %s", path, strerror(errno));
		free(target);
	}
	strings_free(&paths);
	free(source);
	return is_done;
}

static bool make_directory(const char *directory, const char *path)
{
	bool is_made = mkdir(path, 0777) == 0 || errno == EEXIST;

	if (!is_made)
		say("cannot keep the last run as %s" OLD ": %s", directory, strerror(errno));
	return is_made;
}

bool earlier_holds_profile(const char *directory)
{
	string_list paths = { 0 };
	bool holds = false;

	input_list_directory(directory, DETAIL_SUFFIX, &paths);
	EACH(path, paths)
		holds = holds || input_is_detail(*path);
	strings_free(&paths);
	return holds;
}

/* Both runs move down a place, or neither does. */
static bool rotate(const char *directory)
{
	char *oldest = format_string("%s" OLDEST, directory),
	     *old = format_string("%s" OLD, directory);
	/* A hidden run is left over, and not needed, only if another has taken its place. */
	bool is_ready = make_directory(directory, old) && make_directory(directory, oldest) &&
			(!earlier_holds_profile(old) || move_files(directory, OLDEST, NULL));
	bool is_hidden = is_ready && move_files(directory, OLD, OLDEST);
	bool is_done = is_hidden && move_files(directory, "", OLD);

	if (is_ready && !is_done && (!is_hidden || move_files(directory, OLD, "")) &&
	    move_files(directory, OLDEST, OLD) && rmdir(oldest) == 0)
		rmdir(old); /* if that is empty now */
	free(oldest);
	free(old);
	return is_done;
}

bool earlier_set_aside(const char *directory)
{
	char *failed = format_string("%s" FAILED_RECORD, directory);

	unlink(failed);
	free(failed);
	remove_orphans(directory);
	return earlier_holds_profile(directory) ? rotate(directory)
						: move_files(directory, "", NULL);
}

void earlier_drop_last(const char *directory)
{
	if (move_files(directory, OLD, NULL))
		move_files(directory, OLDEST, OLD);
}

bool earlier_is_back(const char *directory)
{
	char *failed = format_string("%s" FAILED_RECORD, directory);
	bool is_back = access(failed, F_OK) == 0;

	free(failed);
	return is_back;
}

static bool put_back(const char *directory)
{
	char *failed = format_string("%s" FAILED_RECORD, directory);
	string_list records = own_files(directory);

	EACH(record, records)
		rename(*record, failed);
	strings_free(&records);
	free(failed);
	return move_files(directory, OLD, "") && move_files(directory, OLDEST, OLD);
}

bool earlier_settle(const char *directory, bool may_come)
{
	char *oldest = format_string("%s" OLDEST, directory),
	     *old = format_string("%s" OLD, directory);
	bool has_profile = earlier_holds_profile(directory);
	bool is_back =
		!has_profile && !may_come && access(oldest, F_OK) == 0 && put_back(directory);

	if ((is_back || (has_profile && move_files(directory, OLDEST, NULL))) && rmdir(oldest) == 0)
		rmdir(old); /* if that is empty now */
	free(oldest);
	free(old);
	return is_back;
}
