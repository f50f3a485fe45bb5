/*
 * Standing in front of signals' actions, in a way that the program cannot see: of the default one
 * where it ends the process, and of those handlers that need something done before or after them.
 */
#ifndef LIBGMON_SIGACTION_SHIM_H
#define LIBGMON_SIGACTION_SHIM_H

#include <signal.h>

#include "base/os/sys.h"

enum { FIRST_REAL_TIME = 34 };

#define BIT(signal) ((signal_mask)1 << ((signal)-1))

#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL))

struct signal_watcher {
	/* Runs in place of a default action that would end the process. */
	void (*on_fatal)(int signal, siginfo_t *info, void *context);
	/* The program's SIGABRT handler has returned to abort(), which will end the process. */
	void (*on_abort)(void);
	/* Whether it is too late for the program to change SIGNAL's action. */
	bool (*is_dying_of)(int signal);
};

/* Harmless if it has been done. */
void sigaction_shim_take_over(const struct signal_watcher *watcher);
void sigaction_shim_start_in_child(void);

/* sigaction(), as the program should see it.  Signal-safe. */
int sigaction_shim_change(int signal, const struct sigaction *action, struct sigaction *previous);

#endif
