/* The parts of gmon run. */
#ifndef TOOL_RUN_RUN_H
#define TOOL_RUN_RUN_H

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

struct launch {
	const char *program, *directory;
	bool is_quiet;
	pid_t child;
	int status;
	struct timespec gmon_out_before;
};

/* Set the variables that load the library into each program started from now on. */
void run_preload_library(void);

/* Whether this is one of several ranks that a launcher such as mpirun has started. */
bool run_is_one_of_many(void);

/* Make DIRECTORY ready for a new run, moving the last one's files to DIRECTORY.old. */
void run_prepare_directory(const char *directory);

/* Run PATH with ARGUMENTS, passing signals on.  Sets *CHILD, and returns its wait status. */
int run_child(const char *path, char **arguments, pid_t *child);

/* When ./gmon.out was last written, or 0. */
struct timespec run_gmon_out_time(void);

void run_say_what_was_written(const struct launch *launch);

/* End as a process with wait status STATUS did. */
_Noreturn void run_end_like(int status);

#endif
