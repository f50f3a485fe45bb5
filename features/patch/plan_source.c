#include "features/patch/plan_source.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/os/kernel_names.h"
#include "base/os/pages.h"
#include "base/process/message.h"
#include "base/process/process.h"

static size_t size_of(const struct plan_header *plan)
{
	size_t size =
		sizeof *plan + plan->image_size + plan->fixup_count * sizeof(struct plan_fixup);

	for (int kind = 0; kind < EDIT_KINDS; kind++)
		size += plan->edit_counts[kind] * sizeof(struct plan_edit);
	return size;
}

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

	if (memcmp(plan->magic, PLAN_MAGIC, sizeof plan->magic) == 0 && size_of(plan) == size &&
	    plan->checksum == plan_whole_checksum(plan, size))
		return plan;
	SYS(munmap, start, size);
	return NULL;
}

void plan_source_close(const struct plan_header *plan)
{
	SYS(munmap, plan, size_of(plan));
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
	while (child > 0 && SYS(wait4, child, NULL, __WALL, NULL) == -EINTR)
		continue;
}

static _Noreturn void leave(void)
{
	for (;;)
		SYS_FOR_PROGRAM(exit_group, 0);
}

static _Noreturn void become_planner(const char *const arguments[], const char *setting, int output)
{
	const char *const environment[] = { PLAN_PLANNERS_MARK "=1", setting, NULL };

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

const struct plan_header *plan_source_open(struct patched *module, const char *planner,
					   const char *setting, const char *timing_request,
					   const char *path)
{
	static char buffer[PATH_MAX] LARGE;
	struct text kept = TEXT_IN(buffer);
	const char *cache = process_variable("GMON_CACHE");
	int directory = cache && *cache == '/' ? sys_open(cache, O_RDONLY | O_DIRECTORY) : -1;
	const struct plan_header *plan = NULL;

	/* The process may have changed its user since gmon run chose the directory. */
	if (directory >= 0 && is_private(directory)) {
		text_add(&kept, "%s/%lu-%lu.plan", cache, key_of(module, timing_request, path),
			 version_of(planner));

		int fd = (int)SYS(openat, directory, text_base_name(kept.string),
				  O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		plan = fd >= 0 ? map_plan(fd, true) : NULL;
	}
	if (directory >= 0)
		SYS(close, directory);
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
