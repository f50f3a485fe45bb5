/* Leaving a profile however the process ends. */
#ifndef LIBGMON_ENDINGS_H
#define LIBGMON_ENDINGS_H

/* atexit(), for a handler that belongs to no library and so is not run early with its destructors.
 */
int __cxa_atexit(void (*function)(void *), void *argument, void *owner);

/* Watch for quick_exit() and fatal signals from now on.  Not signal-safe. */
void endings_guard(void);

/* Say that the C runtime will call _mcleanup() at exit. */
void endings_expect_cleanup(void);

/* Say that exit() is about to run destructors, so that _mcleanup() waits for the last of them. */
void endings_note_exit(void *unused);

/* What _mcleanup() does. */
void endings_cleanup(void);

/* Write the profile of a process that is about to end without exit(): by SIGNAL, unless 0. */
void endings_leave_profile(int signal);

/* Give another thread, which has been sent a fatal signal, the time to end the process. */
void endings_wait_for_death(void);

/* Bracket a call that does not return if it succeeds. */
void endings_before_exec(void);
void endings_after_failed_exec(void);

void endings_start_in_child(void);

#endif
