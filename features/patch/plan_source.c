#include "features/patch/plan_source.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/os/clock.h"
#include "base/os/kernel_names.h"
#include "base/os/pages.h"
#include "base/process/message.h"
#include "base/process/process.h"

const bool plan_source_exists = true;

static bool is_private(int fd)
{
	struct stat status = { 0 };

	return SYS(fstat, fd, &status) == 0 && plan_is_private(&status, (uid_t)SYS(geteuid, 0));
}

/* Closes FD. */
static const struct plan_header *map_plan(int fd, bool is_shared)
{
	struct stat status = { 0 };
	long start = -ENOENT;

	if (SYS(fstat, fd, &status) == 0 && (size_t)status.st_size >= sizeof(struct plan_header) &&
	    (!is_shared || is_private(fd)))
		start = SYS(mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd,
			    0);
	SYS(close, fd);
	if (start < 0)
		return NULL;

	const struct plan_header *plan = (const struct plan_header *)start;
	size_t size = (size_t)status.st_size;

	if (plan_is_whole(plan, size))
		return plan;
	SYS(munmap, start, size);
	return NULL;
}

void plan_source_close(const struct plan_header *plan)
{
	SYS(munmap, plan, plan_size(plan));
}

/* Any change to a file moves its ctime, which unlike its mtime cannot be set back. */
static uint64_t version_of(const char *path)
{
	struct stat status;

	sys_stat(path, &status, 0);

	const uint64_t facts[] = { status.st_dev, status.st_ino, (uint64_t)status.st_size,
				   (uint64_t)status.st_ctim.tv_sec,
				   (uint64_t)status.st_ctim.tv_nsec };

	return plan_checksum(0, facts, sizeof facts);
}

static uint64_t key_of(const struct patched *module, const char *timing_request, const char *path)
{
	const uint64_t key = version_of(path) + module->has_only_imports + module->has_only_timing;

	return timing_request ? plan_checksum(key, timing_request, strlen(timing_request)) : key;
}

static void wait_for(long child)
{
	struct rusage usage = { 0 };

	while (child > 0 && SYS(wait4, child, NULL, __WALL, &usage) == -EINTR)
		continue;
	process_planning_cpu += (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_SECOND +
				(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * NS_PER_US;
}

static _Noreturn void leave(void)
{
	for (;;)
		SYS_FOR_PROGRAM(exit_group, 0);
}

static _Noreturn void become_planner(const char *const arguments[], const char *setting, int output)
{
	const char *terminal = process_variable(PLAN_PLANNERS_TERMINAL);
	char buffer[128];
	struct text mark = TEXT_IN(buffer);
	const char *const environment[] = { buffer, setting, NULL };

	text_add(&mark, PLAN_PLANNERS_MARK "=%s", terminal && *terminal ? terminal : "1");
	/* The program may have closed its standard streams, which then have any of these numbers.
	 */
	output = (int)SYS(fcntl, output, F_DUPFD_CLOEXEC, 3);
	SYS(dup3, output, 1, 0);
	SYS(dup3, output, 2, 0);
	SYS(execve, arguments[0], arguments, environment);
	leave();
}

/*
 * A child that has called exec ends with SIGCHLD, and any wait() can reap it.  So the planner is a
 * grandchild, and the child between is of the kind that the program neither hears of nor sees.
 */
static long run_planner(const char *const arguments[], const char *setting, int output)
{
	signal_mask previous = mask_set(MASK_ALL);
	long child = SYS(clone, 0);

	if (child == 0) {
		long planner = SYS(clone, SIGCHLD);

		if (planner == 0)
			become_planner(arguments, setting, output);
		wait_for(planner);
		leave();
	}
	mask_set(previous);
	wait_for(child);
	return child;
}

/* The cache's path, or NULL.  The process may have changed its user since gmon run chose it. */
static const char *open_cache(int *directory)
{
	const char *cache = process_variable("GMON_CACHE");

	*directory = cache && *cache == '/' ? sys_open(cache, O_RDONLY | O_DIRECTORY) : -1;
	if (*directory < 0)
		return NULL;
	if (is_private(*directory))
		return cache;
	SYS(close, *directory);
	return NULL;
}

/* The plan that is to be KEPT under KEY, or -errno.  Mapping it would seldom mark it as used. */
static int open_kept(int directory, struct text *kept, const char *cache, const char *planner,
		     uint64_t key)
{
	static const struct timespec now_used[] = { { .tv_nsec = UTIME_NOW },
						    { .tv_nsec = UTIME_OMIT } };

	text_add(kept, "%s/%lu-%lu.plan", cache, key, version_of(planner));

	int fd = (int)SYS(openat, directory, text_base_name(kept->string),
			  O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		SYS(utimensat, fd, NULL, now_used, 0);
	return fd;
}

void plan_source_prepare(const char *planner, const char *setting, const char *const paths[],
			 size_t count)
{
	enum { FIXED = 4, NAME_SIZE = 64 };
	int directory;
	const char *cache = count > 1 ? open_cache(&directory) : NULL;

	if (!cache)
		return;

	const size_t slots = FIXED + 2 * count + 1, path_size = strlen(cache) + NAME_SIZE;
	const size_t size = slots * sizeof(char *) + count * path_size;
	const char **arguments = pages_allocate(size);
	size_t used = FIXED;

	for (size_t i = 0; arguments && i < count; i++) {
		struct text kept = { (char *)(arguments + slots) + i * path_size, 0, path_size,
				     false };
		int fd = open_kept(directory, &kept, cache, planner, version_of(paths[i]));

		if (fd >= 0) {
			SYS(close, fd);
		} else {
			arguments[used++] = kept.string;
			arguments[used++] = paths[i];
		}
	}
	SYS(close, directory);

	int output = used > FIXED + 2 ? (int)SYS(memfd_create, "gmon-plan", MFD_CLOEXEC) : -1;

	if (output >= 0) {
		memcpy(arguments, (const char *[FIXED]){ planner, "plan", "--for-cache", "--" },
		       FIXED * sizeof *arguments);
		run_planner(arguments, setting, output);
		SYS(close, output);
	}
	pages_free(arguments, size);
}

const struct plan_header *plan_source_open(struct patched *module, const char *planner,
					   const char *setting, const char *timing_request,
					   const char *path)
{
	static char buffer[PATH_MAX] LARGE;
	struct text kept = TEXT_IN(buffer);
	int directory;
	const char *cache = open_cache(&directory);
	const struct plan_header *plan = NULL;

	if (cache) {
		int fd = open_kept(directory, &kept, cache, planner,
				   key_of(module, timing_request, path));

		plan = fd >= 0 ? map_plan(fd, true) : NULL;
		SYS(close, directory);
	}
	if (plan)
		return plan;

	const char *arguments[12] = { planner, "plan", "--for-runtime", kept.string };
	const char **next = arguments + 4;

	if (module->has_only_imports)
		*next++ = module->has_only_timing ? "--only-timing" : "--imports";
	if (timing_request) {
		*next++ = "--timing";
		*next++ = timing_request;
	}
	*next++ = "--";
	*next = path;

	int output = (int)SYS(memfd_create, "gmon-plan", MFD_CLOEXEC);
	long result = output < 0 ? output : run_planner(arguments, setting, output);

	if (output >= 0 && (plan = map_plan(output, false)))
		return plan;
	if (result < 0)
		patched_fail(module, "the planner could not be started: %s",
			     message_cause((int)result));
	else
		patched_fail(module, "%s gave no plan; 'gmon plan' on that file may say why",
			     planner);
	return NULL;
}
