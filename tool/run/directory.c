/*
 * The lock file's first line is "ID SIZE KEY MARK", of the run, its job and the directory.  Each
 * later one is "RANK HOST", of a gmon run that has joined.  The locks are record locks, which hold
 * between the hosts of a network file system; flock() on a directory does not.
 */
#include "tool/run/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "format/crc32.h"
#include "format/parse.h"
#include "format/run.h"
#include "tool/elf/saved.h"
#include "tool/model/input.h"
#include "tool/run/earlier.h"
#include "tool/run/job.h"
#include "tool/util/clock.h"
#include "tool/util/say.h"

/* The bytes that are locked. */
enum {
	TURN,	/* by one process, while it joins or leaves */
	IN_USE, /* shared, by each gmon run until it ends */
	NAMES,	/* by the rank that saves names first */
};

struct roll {
	uint64_t id, size, key, mark;
	LIST(long) ranks;
	string_list hosts;
};

/* Closing any descriptor of the lock file would release this process's locks. */
static struct {
	char *path, *absolute;
	int lock, parent;
	uint64_t id, key, mark;
} own;

static bool lock_byte(int fd, int command, short type, off_t byte)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };
	int result;

	while ((result = fcntl(fd, command, &lock)) != 0 && errno == EINTR)
		continue;
	return result == 0;
}

static bool is_used_by_others(int fd)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = IN_USE, .l_len = 1 };

	return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static int open_lock(const char *directory, int flags)
{
	char *path = format_string("%s/" RUN_LOCK_NAME, directory);
	int fd = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);

	free(path);
	return fd;
}

static struct roll read_roll(int fd)
{
	struct roll roll = { 0 };
	struct stat status = { 0 };

	fstat(fd, &status);

	char *text = allocate((size_t)status.st_size + 1, 1), *rest = text, *line;

	(void)!pread(fd, text, (size_t)status.st_size, 0);
	line = strsep(&rest, "\n");
	roll.id = strtoull(line, &line, 10);
	roll.size = strtoull(line, &line, 10);
	roll.key = strtoull(line, &line, 10);
	roll.mark = strtoull(line, &line, 10);
	while ((line = strsep(&rest, "\n")) && *line) {
		PUSH(roll.ranks, strtol(line, &line, 10));
		PUSH(roll.hosts, format_string("%s", line + (*line == ' ')));
	}
	free(text);
	return roll;
}

static void free_roll(struct roll *roll)
{
	free(roll->ranks.items);
	strings_free(&roll->hosts);
}

static const char *own_host(void)
{
	static char host[HOST_NAME_MAX + 1];

	gethostname(host, sizeof host - 1);
	return host;
}

/* Takes LINE.  A rank cannot do without it: the next would take its files for the last run's. */
static void add_line(const char *directory, int fd, char *line)
{
	sighandler_t on_limit = signal(SIGXFSZ, SIG_IGN);

	if (write(fd, line, strlen(line)) != (ssize_t)strlen(line) && job_size() > 1)
		fail("cannot write %s/" RUN_LOCK_NAME ": %s", directory, strerror(errno));
	signal(SIGXFSZ, on_limit);
	free(line);
}

/* Returns DIRECTORY's lock file, with the turn; or -1 if another user's run is using it. */
static int wait_for_turn(const char *directory)
{
	const int flags = O_RDWR | O_APPEND | O_CREAT;
	bool is_writable =
		(mkdir(directory, 0777) == 0 || errno == EEXIST) && access(directory, W_OK) == 0;
	int fd = is_writable ? open_lock(directory, flags) : -1;

	if (is_writable && fd < 0 && errno == EACCES) {
		int theirs = open_lock(directory, O_RDONLY);
		bool is_used = is_used_by_others(theirs);
		char *path = format_string("%s/" RUN_LOCK_NAME, directory);

		if (theirs >= 0)
			close(theirs);
		if (!is_used && unlink(path) == 0)
			fd = open_lock(directory, flags);
		free(path);
		if (is_used)
			return -1;
	}
	/* In the place of a closed standard error, it would get the messages. */
	if (fd == STDERR_FILENO) {
		fd = fcntl(fd, F_DUPFD_CLOEXEC, fd);
		close(STDERR_FILENO);
	}
	if (fd < 0)
		fail("cannot write to %s%s: %s; -o DIR puts the profile elsewhere", directory,
		     is_writable ? "/" RUN_LOCK_NAME : "", strerror(errno));
	if (!lock_byte(fd, F_SETLKW, F_WRLCK, TURN) && job_size() > 1)
		say("cannot lock %s/" RUN_LOCK_NAME ": %s; ranks that start together may take each "
		    "other for an earlier run, so give them a directory on a file system that has "
		    "locks",
		    directory, strerror(errno));
	return fd;
}

/*
 * The id of the run in FD if this rank may join it, or 0.  A rank that is on the roll already is
 * running a second time, which makes it another run.
 */
static uint64_t run_to_join(int fd, uint64_t key)
{
	struct roll roll = read_roll(fd);
	bool belongs = job_size() > 1 && roll.size == (uint64_t)job_size() && roll.key == key;
	long own_rank = job_rank();

	EACH(rank, roll.ranks)
		belongs &= *rank != own_rank;
	free_roll(&roll);
	return belongs ? roll.id : 0;
}

/* Whether the run in FD is a step of this job that slower ranks have yet to reach. */
static bool awaits_ranks(int fd, uint64_t key)
{
	struct roll roll = read_roll(fd);
	bool awaits = key && roll.key == key && roll.size == (uint64_t)job_size() &&
		      roll.ranks.count < roll.size;

	free_roll(&roll);
	return awaits;
}

static void start_roll(const char *directory)
{
	if (ftruncate(own.lock, 0) != 0)
		fail("cannot write %s/" RUN_LOCK_NAME ": %s", directory, strerror(errno));
	add_line(directory, own.lock,
		 format_string("%" PRIu64 " %ld %" PRIu64 " %" PRIu64 "\n", own.id, job_size(),
			       own.key, own.mark));
}

/* No run has the directory then.  A failure must not change the exit status. */
static void clear_roll(void)
{
	if (ftruncate(own.lock, 0) == 0 && own.mark)
		dprintf(own.lock, "0 0 0 %" PRIu64 "\n", own.mark);
}

static char *numbered(const char *wanted, int number)
{
	return number == 1 ? format_string("%s", wanted) : format_string("%s.%d", wanted, number);
}

/* It shows that gmon run chose this name.  In a user's copy, it does not fit the name.  Never 0. */
static uint64_t mark_for(const char *directory)
{
	const char *name = strrchr(directory, '/') ? strrchr(directory, '/') + 1 : directory;

	return (uint64_t)crc32_of((const uint8_t *)name, strlen(name)) + 1;
}

static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

/* The lock file of a numbered directory that gmon run made under that name, or -1. */
static int open_marked(const char *directory)
{
	int fd = open_lock(directory, O_RDONLY);

	lock_byte(fd, F_SETLKW, F_RDLCK, TURN);

	struct roll roll = read_roll(fd);

	if (fd >= 0 && roll.mark != mark_for(directory)) {
		close(fd);
		fd = -1;
	}
	free_roll(&roll);
	return fd;
}

static bool is_users_own(const char *directory)
{
	int fd = open_marked(directory);

	if (fd >= 0)
		close(fd);
	return fd < 0 && exists(directory);
}

/*
 * The number of the directory with the earliest run that this rank may join, or else 1.  FIRST is
 * the lock file of WANTED itself.
 */
static int number_of_next_step(const char *wanted, int first, uint64_t key)
{
	uint64_t earliest = run_to_join(first, key);
	int best = 1;

	for (int number = 2; job_size() > 1; number++) {
		char *directory = numbered(wanted, number);
		bool is_there = exists(directory);
		int fd = open_marked(directory);
		uint64_t id = key || is_used_by_others(fd) ? run_to_join(fd, key) : 0;

		free(directory);
		if (fd >= 0)
			close(fd);
		if (!is_there)
			break;
		if (id && (!earliest || id < earliest)) {
			earliest = id;
			best = number;
		}
	}
	return best;
}

/* FD has the turn.  Returns false if another run is using DIRECTORY, or will be. */
static bool enter(const char *directory, int fd, uint64_t key)
{
	uint64_t id = run_to_join(fd, key);

	if (!id && (is_used_by_others(fd) || awaits_ranks(fd, key)))
		return false;
	own.id = id ? id : (uint64_t)clock_ns(CLOCK_REALTIME) / 1000;
	own.lock = fd;
	/* The id goes in first, so that an earlier run's processes stop writing here. */
	if (!id)
		start_roll(directory);
	if ((!id || earlier_is_back(directory)) && !earlier_set_aside(directory)) {
		clear_roll();
		fail("nothing was run; -o DIR puts the profile elsewhere");
	}
	add_line(directory, fd, format_string("%ld %s\n", job_rank(), own_host()));
	directory_lock_again();
	return true;
}

/* Absolute, so that children that change directory write to the same place. */
static void set_variables(void)
{
	struct stat status = { 0 };

	if (!(own.absolute = realpath(own.path, NULL)))
		fail("cannot use %s: %s", own.path, strerror(errno));

	char *copy = format_string("%s", own.absolute);

	own.parent = open(dirname(copy), O_PATH | O_CLOEXEC);
	fstat(own.parent, &status);

	char *run = format_string("%" PRIu64 ":%" PRIu32 ":%d:%d:%ju:%ju", own.id,
				  crc32_of((const uint8_t *)own.absolute, strlen(own.absolute)),
				  getpid(), own.parent, (uintmax_t)status.st_dev,
				  (uintmax_t)status.st_ino);

	setenv("GMON_DETAIL", own.absolute, 1);
	setenv(RUN_VARIABLE, run, 1);
	free(copy);
	free(run);
}

char *directory_tidy(const char *typed)
{
	/* The runtime takes the spaces off, too. */
	size_t length = parse_trim(&typed);

	while (length > 1 && typed[length - 1] == '/')
		length--;
	return copy_string(typed, length);
}

const char *directory_claim(const char *wanted)
{
	uint64_t key = own.key = job_key();
	/* Held throughout, so that the ranks of a job choose one after another. */
	int first = wait_for_turn(wanted);

	for (int number = number_of_next_step(wanted, first, key);; number++) {
		own.path = numbered(wanted, number);
		own.mark = number == 1 ? 0 : mark_for(own.path);

		int fd = first;

		if (number > 1)
			fd = is_users_own(own.path) ? -1 : wait_for_turn(own.path);
		if (fd >= 0 && enter(own.path, fd, key))
			break;
		if (fd >= 0 && fd != first)
			close(fd);
		free(own.path);
	}
	lock_byte(own.lock, F_SETLK, F_UNLCK, TURN);
	if (first >= 0 && first != own.lock)
		close(first);
	set_variables();
	return own.path;
}

uint64_t directory_run_id(void)
{
	return own.id;
}

void directory_lock_again(void)
{
	lock_byte(own.lock, F_SETLK, F_RDLCK, IN_USE);
}

/* The id of the run that has DIRECTORY, or 0. */
static uint64_t owner_of(const char *directory)
{
	int fd = open_lock(directory, O_RDONLY);
	struct roll roll = read_roll(fd);

	/* If the file is this run's own, that keeps the lock. */
	if (fd >= 0 && roll.id != own.id)
		close(fd);
	free_roll(&roll);
	return roll.id;
}

char *directory_find(void)
{
	char *link = format_string("/proc/self/fd/%d", own.parent), *parent = realpath(link, NULL);
	char *now = parent && strcmp(parent, "/") != 0
			    ? format_string("%s%s", parent, strrchr(own.absolute, '/'))
			    : format_string("%s", own.absolute);
	char *by_name = realpath(own.path, NULL);
	uint64_t owner = owner_of(now);
	char *found = owner && owner != own.id
			      ? format_string("%s.%" PRIu64, now, own.id)
			      : format_string("%s", by_name && strcmp(by_name, now) == 0 ? own.path
											 : now);

	if (owner && owner != own.id)
		say("a later run has taken %s, so this one's files are in %s", own.path, found);
	mkdir(found, 0777);
	close(own.parent);
	free(link);
	free(parent);
	free(now);
	free(by_name);
	return found;
}

/*
 * Ranks end together and need nearly the same names.  So the first saves while the others wait, and
 * they add only what it lacked.  Where there are no locks, the files just repeat each other.
 */
void directory_wait_for_first_names(const char *directory)
{
	string_list saved = { 0 };

	if (lock_byte(own.lock, F_SETLKW, F_WRLCK, NAMES) &&
	    input_list_directory(directory, SAVED_SUFFIX, &saved) && saved.count > 0)
		lock_byte(own.lock, F_SETLK, F_UNLCK, NAMES);
	strings_free(&saved);
}

bool directory_leave(const char *directory, bool may_come)
{
	lock_byte(own.lock, F_SETLKW, F_WRLCK, TURN);
	lock_byte(own.lock, F_SETLK, F_UNLCK, IN_USE);

	bool is_last = !is_used_by_others(own.lock);

	if (is_last && earlier_settle(directory, may_come)) {
		/* A rank that starts only now must find that out, or begin a new run. */
		if (!awaits_ranks(own.lock, own.key) || !earlier_is_back(directory))
			clear_roll();
		say("%s still holds the run before this one", directory);
	}
	return is_last;
}

string_list directory_other_hosts(const char *directory)
{
	int fd = open_lock(directory, O_RDONLY);
	struct roll roll = is_used_by_others(fd) ? read_roll(fd) : (struct roll){ 0 };
	struct index seen = { 0 };
	string_list hosts = { 0 };

	index_add_string(&seen, 0, own_host());
	EACH(host, roll.hosts)
		if (index_add_string(&seen, 0, *host) > hosts.count)
			PUSH(hosts, format_string("%s", *host));
	if (fd >= 0)
		close(fd);
	index_free(&seen);
	free_roll(&roll);
	return hosts;
}
