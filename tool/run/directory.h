/* Keeping runs apart, even when a launcher starts one gmon run for each rank, on several hosts. */
#ifndef TOOL_RUN_DIRECTORY_H
#define TOOL_RUN_DIRECTORY_H

#include "tool/util/list.h"

/* The name that a user has TYPED, without spaces around it or a slash at its end; allocated. */
char *directory_tidy(const char *typed);

/*
 * Begin a run in WANTED, or join the earliest that other ranks of this job have begun without this
 * one.  If another run is using it, or still awaits ranks, take WANTED.2, or the next that is free
 * and not the user's own.  Sets the variables that lead there, and returns the directory.
 */
const char *directory_claim(const char *wanted);

uint64_t directory_run_id(void);

/* Call after this process has given its record locks away. */
void directory_lock_again(void);

/*
 * Where the run's files are now, by the rules that its processes follow; allocated.  Call it once,
 * before reading them: a process that ends after this says its own losses.
 */
char *directory_find(void);

/* Call before saving names in DIRECTORY.  The first rank to do so holds the others until it exits.
 */
void directory_wait_for_first_names(const char *directory);

/*
 * Stop using DIRECTORY, which is what directory_find() gave.  If no rank has left a profile, and
 * unless one MAY_COME yet, the earlier runs are put back.  Returns whether this rank was the last.
 */
bool directory_leave(const char *directory, bool may_come);

/* The hosts, other than this one, of the ranks of a run that is using DIRECTORY. */
string_list directory_other_hosts(const char *directory);

#endif
