/* The parts of gmon run. */
#ifndef TOOL_RUN_RUN_H
#define TOOL_RUN_RUN_H

#include <stdbool.h>
#include <time.h>

#include "tool/util/list.h"

struct parts;
struct profile;
struct seen_process;

struct launch {
	const char *program, *directory;
	const char *naming_flag; /* the option that named gmon.out, or NULL */
	bool has_waits;
	bool is_quiet, saves_names, counts, times;
	struct timespec gmon_out_before;
};

/* The path that NAME stands for, allocated, or NULL. */
char *run_find_program(const char *name);

/*
 * The paths of the libraries that the loader would give PROGRAM, a dynamic one.  The names of those
 * that it cannot find are added to MISSING, unless that is NULL.
 */
string_list run_list_libraries(const char *program, string_list *missing);

/* Set the variables that load the library into each program started from now on. */
void run_preload_library(bool with_waits);

/* Tell the programs where to get their plans, which FLAG needs. */
void run_offer_planner(const char *flag);

/* If GMON_LATENCY names functions, say which of COMMAND's cannot be timed.  Returns whether it
 * does. */
bool run_prepare_timing(char *const *command);

/* Say the same of the programs and libraries that were not known before the run. */
void run_conclude_timing(const struct profile *run);

/* If GMON_COUNT is on, offer the planner.  Returns whether it is. */
bool run_prepare_counting(bool is_quiet);

/* Call at each sight of a PLANNER.  It says why the run is slow, if the planner cannot. */
void run_note_planner(const struct seen_process *planner);

/* Whether it has been patched, and so needs no advice on -pg. */
bool run_has_patched_program(const struct launch *launch, const struct profile *profile);

/* Say what that came to, and write a gmon.out from PARTS, by program, unless HAS_GMON_OUT. */
void run_conclude_counting(const struct launch *launch, const struct parts *parts,
			   bool has_gmon_out);

/*
 * Each program of a rank writes gmon.out.RANK, and the last is often only a script's shell.  Give
 * that name to the one in FILES that used the most time.
 */
void run_choose_ranks_programs(const string_list *files);

/* Run PATH with ARGUMENTS, for the run in DIRECTORY, passing signals on.  Returns its status. */
int run_child(const char *path, char **arguments, const char *directory);

/* When ./gmon.out was last written, or 0. */
struct timespec run_gmon_out_time(void);

/* Save the record of the run and the names in its profile, and say what it left. */
void run_conclude(const struct launch *launch);

/* Save the record of a run whose command, NAME, was not found. */
void run_record_not_found(const char *directory, const char *name);

/* End as a process with wait status STATUS did. */
_Noreturn void run_end_like(int status);

#endif
