/* Leaving a profile however the process ends. */
#ifndef LIBGMON_EXIT_PATHS_H
#define LIBGMON_EXIT_PATHS_H

/* atexit(), for a handler that belongs to no library and so is not run early with its destructors.
 */
int __cxa_atexit(void (*function)(void *), void *argument, void *owner);

/* Watch for quick_exit() and sanitizers' exits from now on.  Not signal-safe. */
void exit_paths_guard(void);

/* Say that the C runtime will call _mcleanup() at exit. */
void exit_paths_expect_cleanup(void);

/* Say that exit() is about to run destructors, so that _mcleanup() waits for the last of them. */
void exit_paths_note_exit(void *unused);

/* What _mcleanup() does. */
void exit_paths_cleanup(void);

/* Write the profile of a process that is about to end without exit(): by SIGNAL, unless 0. */
void exit_paths_leave_profile(int signal);

/* Give another thread, which has been sent a fatal signal, the time to end the process. */
void exit_paths_wait_for_death(void);

/* Bracket a call that does not return if it succeeds. */
void exit_paths_before_exec(void);
void exit_paths_after_failed_exec(void);

void exit_paths_start_in_child(void);

#endif
