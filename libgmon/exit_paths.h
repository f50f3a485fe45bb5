/* Leaving a profile however the process ends. */
#ifndef LIBGMON_EXIT_PATHS_H
#define LIBGMON_EXIT_PATHS_H

#include <stdatomic.h>

#include "libgmon/ending_order.h"

/*
 * atexit(), for a handler that has no OWNER and so does not run with a library's destructors.
 * glibc passes it the exit status too.
 */
int __cxa_atexit(void (*function)(void *, int), void *argument, void *owner);

/* Watch for quick_exit() and sanitizers' exits from now on.  Not signal-safe. */
void exit_paths_guard(void);

/* Whether the C runtime will call _mcleanup(), and whether exit() writes a gmon.out even if not. */
extern atomic_bool exit_paths_expects_cleanup, exit_paths_wants_gmon_out;

/* Say that exit() is about to run destructors, so that _mcleanup() waits for the last of them. */
void exit_paths_note_exit(void *unused, int status);

/* What _mcleanup() does. */
void exit_paths_cleanup(void);

/* Write the profile of a process that is about to end without exit(): by SIGNAL, unless 0. */
void exit_paths_leave_profile(int signal, enum ending_rank rank);

/* What _exit() does. */
_Noreturn void exit_paths_exit_group(int status);

/* Bracket a call that does not return if it succeeds. */
void exit_paths_before_exec(void);
void exit_paths_after_failed_exec(void);

#endif
