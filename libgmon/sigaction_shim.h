/*
 * Standing in front of signals' actions, in a way that the program cannot see: of the default one
 * where it ends the process, and of those handlers that need something done before or after them.
 */
#ifndef LIBGMON_ACTIONS_H
#define LIBGMON_ACTIONS_H

#include <signal.h>

void actions_take_over(void);
void actions_start_in_child(void);

/* sigaction(), as the program should see it.  Signal-safe. */
int actions_change(int signal, const struct sigaction *action, struct sigaction *previous);

#endif
