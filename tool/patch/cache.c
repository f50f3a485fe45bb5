#include "tool/patch/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "tool/util/file.h"
#include "tool/util/home.h"
#include "tool/util/list.h"
#include "tool/util/say.h"

enum { MOST_BYTES = 1024 * 1024 * 1024, MOST_PLANS = 4000 };

/* A plan that was used this lately is probably wanted again by the same run, or by the next. */
enum { IN_USE_SECONDS = 60 };

struct kept {
	uint64_t last_use, size;
	char *name;
};

char *cache_directory(void)
{
	const char *named = getenv("GMON_CACHE"), *base = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");
	char *path;

	if (named && !*named)
		return NULL;
	if (named)
		path = format_string("%s", named);
	else if (base && *base == '/')
		path = format_string("%s/gmon", base);
	else if (home && *home == '/' && access(home, W_OK) == 0)
		path = format_string("%s/.cache/gmon", home);
	else
		return NULL;

	const char *problem = home_make_directory(path);
	struct stat status;

	if (!problem && (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)))
		problem = "it is not a directory";
	else if (!problem && !plan_is_private(&status, geteuid()))
		problem = "another user can write there";
	if (problem && named)
		say("cannot keep plans in %s: %s", path, problem);

	char *absolute = problem ? NULL : realpath(path, NULL);

	free(path);
	return absolute;
}

/*
 * Returns whether there is room for SIZE bytes.  If what a run needs does not fit, dropping any of
 * it would have each process plan everything again.  The directory may hold other things too.
 */
static bool make_room(DIR *directory, uint64_t size)
{
	LIST(struct kept) plans = { 0 };
	struct stat status;
	uint64_t total = size;

	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (fnmatch("+([0-9])-+([0-9]).plan?(.*)", entry->d_name, FNM_EXTMATCH) != 0 ||
		    fstatat(dirfd(directory), entry->d_name, &status, 0) != 0)
			continue;
		PUSH(plans, (struct kept){ (uint64_t)status.st_atime, (uint64_t)status.st_size,
					   format_string("%s", entry->d_name) });
		total += (uint64_t)status.st_size;
	}
	SORT_BY_KEY(plans);

	size_t left = plans.count;

	EACH(plan, plans) {
		if ((total > MOST_BYTES || left >= MOST_PLANS) &&
		    llabs(time(NULL) - (int64_t)plan->last_use) > IN_USE_SECONDS) {
			unlinkat(dirfd(directory), plan->name, 0);
			total -= plan->size;
			left--;
		}
		free(plan->name);
	}
	free(plans.items);
	return total <= MOST_BYTES && left < MOST_PLANS;
}

/* The holder may have been stopped. */
int cache_lock(const char *path)
{
	enum { PAUSE_MICROSECONDS = 20000, MOST_PAUSES = 3000 };
	char *name = format_string("%s.lock", path);
	int lock = open(name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

	for (int i = 0; lock >= 0 && i < MOST_PAUSES && flock(lock, LOCK_EX | LOCK_NB) != 0 &&
			errno == EWOULDBLOCK;
	     i++)
		usleep(PAUSE_MICROSECONDS);
	free(name);
	return lock;
}

void cache_unlock(const char *path, int lock)
{
	char *name = format_string("%s.lock", path);

	if (lock >= 0) {
		unlink(name);
		close(lock);
	}
	free(name);
}

struct plan_header *cache_read(const char *path)
{
	struct stat status;
	uint64_t modified;
	size_t size = 0;
	void *plan = stat(path, &status) == 0 && plan_is_private(&status, geteuid())
			     ? file_read_regular(path, &size, &modified)
			     : NULL;

	if (plan && plan_is_whole(plan, size))
		return plan;
	free(plan);
	return NULL;
}

bool cache_store(const char *path, const struct plan_header *plan)
{
	const size_t size = plan_size(plan);
	char *temporary = format_string("%s.XXXXXX", path), *copy = format_string("%s", path);
	DIR *directory = opendir(dirname(copy));
	int fd = directory && make_room(directory, size) ? mkstemp(temporary) : -1;
	bool is_kept = fd >= 0 && write(fd, plan, size) == (ssize_t)size;

	if (fd >= 0 && !(is_kept = close(fd) == 0 && is_kept && rename(temporary, path) == 0))
		unlink(temporary);
	if (directory)
		closedir(directory);
	free(temporary);
	free(copy);
	return is_kept;
}
