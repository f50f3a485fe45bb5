#include "base/process/process.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/os/peek.h"
#include "base/os/valgrind.h"
#include "base/process/procfs.h"
#include "base/util/text.h"
#include "format/ranks.h"

enum { USUAL_SIGNAL_FRAME = 3584 };

struct process process;

/* Started as "ld.so ./program", the loader is what the kernel takes for the executable. */
static bool ask_kernel_for_path(uintptr_t start, uintptr_t end, bool is_dynamic)
{
	if (is_dynamic && !getauxval(AT_BASE))
		return procfs_mapped_path(start, end, process.executable);
	return SYS(readlinkat, AT_FDCWD, "/proc/self/exe", process.executable, PATH_MAX - 1) > 0;
}

void process_name_executable(uintptr_t start, uintptr_t end, bool is_dynamic)
{
	struct text path = TEXT_IN(process.executable);
	struct text short_name = TEXT_IN(process.name);
	const char *started_as = (const char *)getauxval(AT_EXECFN);

	if (!ask_kernel_for_path(start, end, is_dynamic) && started_as) {
		if (started_as[0] != '/')
			text_add(&path, "%s/", process.starting_directory);
		text_add(&path, "%s", started_as);
	}
	text_add(&short_name, "%s",
		 *program_invocation_short_name ? program_invocation_short_name
						: text_base_name(process.executable));
}

void process_start(void)
{
	size_t signal_frame = getauxval(AT_MINSIGSTKSZ);

	process.parent_pid = (pid_t)SYS(getppid, 0);
	process.is_set_id = getauxval(AT_SECURE);
	process.page_size = getauxval(AT_PAGESZ);
	pages_start(process.page_size);
	process.signal_frame_size = signal_frame ? signal_frame : USUAL_SIGNAL_FRAME;
	if (SYS(getcwd, process.starting_directory, PATH_MAX) < 0 ||
	    process.starting_directory[0] != '/')
		process.starting_directory[0] = '\0';
	process.pid = sys_pid();
}

void process_start_in_child(void)
{
	process.parent_pid = process.pid;
	process.is_fork_child = true;
	sys_stat("", &process.directory_at_fork, AT_EMPTY_PATH);
	process.pid = sys_pid();
}

bool process_has_moved(void)
{
	struct stat here;

	return sys_stat("", &here, AT_EMPTY_PATH) == 0 &&
	       (here.st_ino != process.directory_at_fork.st_ino ||
		here.st_dev != process.directory_at_fork.st_dev);
}

const char *process_host(void)
{
	static struct utsname names;

	SYS(uname, &names);
	return names.nodename;
}

static const char *search_environment(const char *wanted)
{
	size_t length = strlen(wanted);
	struct peek peek = { 0 };
	const char *entry = NULL;

	for (char **next = environ;
	     peek_copy(&peek, (uintptr_t)next, &entry, sizeof entry) && entry; next++) {
		if (peek_readable(&peek, (uintptr_t)entry, 1) && *entry == *wanted &&
		    peek_string(&peek, entry) && strncmp(entry, wanted, length) == 0 &&
		    entry[length] == '=')
			return entry + length + 1;
	}
	return NULL;
}

const char *process_variable(const char *wanted)
{
	if (process.is_set_id)
		return NULL;
	valgrind_hush(true);

	const char *value = search_environment(wanted);

	valgrind_hush(false);
	return value;
}

/* The number in the first of the variables NAMES that has one, or -1. */
static int64_t first_number(const char *const *names)
{
	for (; *names; names++) {
		const char *value = process_variable(*names);

		if (value && *value >= '0' && *value <= '9')
			return (int64_t)(text_take_number(&value, 10) & INT32_MAX);
	}
	return -1;
}

int64_t process_rank(void)
{
	static const char *const names[] = { RANK_VARIABLES, NULL };

	return first_number(names);
}

int64_t process_rank_count(void)
{
	static const char *const names[] = { RANK_COUNT_VARIABLES, NULL };
	int64_t count = process_rank() < 0 ? 0 : first_number(names);

	return count < 0 ? 0 : count;
}

PER_PROCESS _Atomic int64_t process_planning_cpu;

int64_t process_children_cpu(void)
{
	struct rusage usage = { 0 };

	SYS(getrusage, RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_SECOND +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * NS_PER_US;
}
