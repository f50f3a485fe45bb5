/* Facts about the process that is being profiled. */
#ifndef BASE_PROCESS_PROCESS_H
#define BASE_PROCESS_PROCESS_H

#include <linux/limits.h>
#include <stdatomic.h>

#include "base/os/sys.h"

/* For a static that is zero again in a fork child.  Every fork pays for its size. */
#define PER_PROCESS __attribute__((section("libgmon_per_process")))

struct process {
	atomic_bool is_started; /* set last, when the whole runtime is ready */
	_Atomic pid_t pid;
	pid_t parent_pid;
	bool is_fork_child;
	bool is_whole; /* no thread held the lock at that fork, so what it guards may be freed */
	bool is_set_id;
	bool is_in_front_of_libc; /* the program's calls reach the runtime's wrappers */
	size_t page_size;
	size_t signal_frame_size;
	/* What it was started by, without directories.  A copy, since some programs overwrite it.
	 */
	char name[NAME_MAX + 1];
	char starting_directory[PATH_MAX]; /* empty if it has no name */
	struct stat directory_at_fork;
	char executable[PATH_MAX];
};

extern struct process process;

void process_start(void);

/* The executable's first mapping goes from START to END. */
void process_name_executable(uintptr_t start, uintptr_t end, bool is_dynamic);

void process_start_in_child(void);

/*
 * Whether the runtime has started and its state describes the caller.  It does not in the child
 * of vfork(), which shares that state, or of a raw clone(), which has a copy that may be locked.
 */
static inline bool process_is_profiled(void)
{
	return process.is_started && process.pid == sys_pid();
}

/* Whether a fork child has changed its working directory since the fork. */
bool process_has_moved(void);

/* The host's name, in a buffer that the writer's lock guards. */
const char *process_host(void);

/* Like getenv(), but signal-safe, and safe from another thread's setenv().  NULL if set-id. */
const char *process_variable(const char *name);

/* The rank that an MPI launcher or Slurm has given it, or -1. */
int64_t process_rank(void);

/* The number of ranks in its job, or 0. */
int64_t process_rank_count(void);

/* The nanoseconds of CPU time that the children it has waited for have used. */
int64_t process_children_cpu(void);

/* The part of that which went on planning patches. */
extern _Atomic int64_t process_planning_cpu;

#endif
