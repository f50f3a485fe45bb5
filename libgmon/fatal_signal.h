/* Dying of a signal whose action is the default, with a profile and with nothing else changed. */
#ifndef LIBGMON_DEATH_H
#define LIBGMON_DEATH_H

#include <signal.h>
#include <stdbool.h>

#include "base/mask.h"

enum { FIRST_REAL_TIME = 34 };

#define BIT(signal) ((signal_mask)1 << ((signal)-1))

#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL))

/* The handler that stands in for the default action. */
void death_handle(int signal, siginfo_t *info, void *context);

/* Whether it is too late for the program to change SIGNAL's action. */
bool death_is_due_to(int signal);

void death_start_in_child(void);

#endif
