/*
 * Standing in front of signals' actions, in a way that the program cannot see: of the default one
 * where it ends the process, and of those handlers that need something done before or after them.
 */
#ifndef LIBGMON_FATAL_SIGNALS_H
#define LIBGMON_FATAL_SIGNALS_H

#include <signal.h>

void fatal_signals_take_over(void);
void fatal_signals_start_in_child(void);

/* sigaction(), as the program should see it.  Signal-safe. */
int fatal_signals_action(int signal, const struct sigaction *action, struct sigaction *previous);

#endif
