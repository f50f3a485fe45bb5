/* Keeping runs apart, even when a launcher starts one gmon run for each rank at once. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/ranks.h"
#include "tool/elf/saved.h"
#include "tool/model/input.h"
#include "tool/run/run.h"
#include "tool/util/magic.h"
#include "tool/util/say.h"

/* Its first line names the job, and each later one a rank that has joined. */
#define ROLL_NAME ".ranks"

/* The number in the first of the variables NAMES that has one, or -1. */
static long first_number(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		if (value && isdigit((unsigned char)*value))
			return strtol(value, NULL, 10);
	}
	return -1;
}

long run_own_rank(void)
{
	return first_number((const char *[]){ RANK_VARIABLES, NULL });
}

bool run_is_one_of_many(void)
{
	return run_own_rank() >= 0 &&
	       first_number((const char *[]){ RANK_COUNT_VARIABLES, NULL }) > 1;
}

static char *job_line(void)
{
	static const char *const names[] = { "PMIX_NAMESPACE",
					     "OMPI_MCA_ess_base_jobid",
					     "OMPI_MCA_orte_precondition_transports",
					     "PMI_JOBID",
					     "PMI_KVSNAME",
					     "SLURM_JOB_ID",
					     "SLURM_STEP_ID" };
	unsigned long hash = 0;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		for (const char *at = getenv(names[i]); at && *at; at++)
			hash = hash * 1099511628211 + (unsigned char)*at + i;
	return format_string("job %lx\n", hash);
}

/* A rank that is on the roll already is running a second time, which makes it a new run. */
static bool can_join(FILE *roll, const char *job, const char *rank)
{
	char line[128];

	if (!fgets(line, sizeof line, roll) || strcmp(line, job) != 0)
		return false;
	while (fgets(line, sizeof line, roll))
		if (strcmp(line, rank) == 0)
			return false;
	return true;
}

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
static bool list_own_files(const char *directory, string_list *paths)
{
	static const struct {
		const char *suffix, *magic;
	} kinds[] = { { DETAIL_SUFFIX, DETAIL_MAGIC },
		      { SAVED_SUFFIX, SAVED_MAGIC },
		      { RUN_RECORD_SUFFIX, RUN_RECORD_MAGIC } };
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		string_list found = { 0 };

		if (!input_list_directory(directory, kinds[i].suffix, &found))
			return false;
		EACH(path, found)
			if (magic_begins(*path, kinds[i].magic) ||
			    (i == 0 && stat(*path, &status) == 0 && S_ISREG(status.st_mode) &&
			     status.st_size == 0))
				PUSH(*paths, format_string("%s", *path));
		strings_free(&found);
	}
	return true;
}

/* Only libgmon's files are moved or removed, so any directory is safe to name. */
static void move_aside(const char *directory)
{
	char *old = format_string("%s.old", directory);
	string_list present = { 0 }, older = { 0 };

	if (!list_own_files(directory, &present))
		fail("cannot use %s: %s", directory, strerror(errno));
	if (present.count > 0) {
		if ((mkdir(old, 0777) != 0 && errno != EEXIST) || !list_own_files(old, &older))
			fail("cannot keep the last run as %s: %s", old, strerror(errno));
		EACH(path, older)
			if (unlink(*path) != 0)
				fail("cannot remove %s: %s", *path, strerror(errno));
	}
	EACH(path, present) {
		char *moved = format_string("%s/%s", old, basename(*path));

		if (rename(*path, moved) != 0)
			fail("cannot move %s to %s: %s", *path, old, strerror(errno));
		free(moved);
	}
	remove_orphans(directory);
	strings_free(&present);
	strings_free(&older);
	free(old);
}

/*
 * Each gmon run holds a lock on its directory until it ends: a shared one among the ranks of a
 * job, or else an exclusive one.  Returns false if another run's lock is in the way.
 */
static bool take_lock(int directory, int kind)
{
	return flock(directory, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool join_or_begin(const char *directory, int fd, const char *roll_path)
{
	char *job = job_line(), *rank = format_string("%ld\n", run_own_rank());
	FILE *roll = fopen(roll_path, "a+e");

	if (!roll)
		fail("cannot write %s: %s", roll_path, strerror(errno));
	if (flock(fileno(roll), LOCK_EX) != 0)
		say("cannot lock %s: %s; ranks that start together may take each other for an "
		    "earlier run, so give them a directory on a file system that has locks",
		    roll_path, strerror(errno));

	bool joins = can_join(roll, job, rank);
	bool is_free = (joins || take_lock(fd, LOCK_EX)) && take_lock(fd, LOCK_SH);

	if (is_free && !joins) {
		move_aside(directory);
		if (ftruncate(fileno(roll), 0) != 0)
			fail("cannot write %s: %s", roll_path, strerror(errno));
	}
	fseek(roll, 0, SEEK_END);
	if (is_free)
		fprintf(roll, "%s%s", joins ? "" : job, rank);
	if (fclose(roll) != 0)
		fail("cannot write %s: %s", roll_path, strerror(errno));
	free(job);
	free(rank);
	return is_free;
}

static bool claim(const char *directory)
{
	char *roll_path = format_string("%s/" ROLL_NAME, directory);
	bool is_ours;
	int fd = -1;

	if ((mkdir(directory, 0777) != 0 && errno != EEXIST) || access(directory, W_OK) != 0 ||
	    (fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		fail("cannot write to %s: %s; -o DIR puts the profile elsewhere", directory,
		     strerror(errno));
	if (run_is_one_of_many()) {
		is_ours = join_or_begin(directory, fd, roll_path);
	} else if ((is_ours = take_lock(fd, LOCK_EX))) {
		unlink(roll_path);
		move_aside(directory);
	}
	if (!is_ours)
		close(fd);
	free(roll_path);
	return is_ours;
}

char *run_claim_directory(const char *wanted)
{
	char *directory = format_string("%s", wanted);

	for (int number = 2; !claim(directory); number++) {
		free(directory);
		directory = format_string("%s.%d", wanted, number);
	}
	return directory;
}

/*
 * Ranks end together and need nearly the same names.  So the first saves while the others wait, and
 * they add only what it lacked.  Where there are no locks, the files just repeat each other.
 */
void run_wait_for_first_names(const char *directory)
{
	char *roll_path = format_string("%s/" ROLL_NAME, directory);
	int roll = open(roll_path, O_RDWR | O_CLOEXEC);
	string_list earlier = { 0 };

	if (roll >= 0 && flock(roll, LOCK_EX) == 0 &&
	    input_list_directory(directory, SAVED_SUFFIX, &earlier) && earlier.count > 0)
		close(roll);
	strings_free(&earlier);
	free(roll_path);
}
