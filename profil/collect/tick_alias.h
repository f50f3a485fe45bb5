/*
 * Rescuing threads that run in step with the kernel's tick, as control loops and audio do.  The
 * tick then always hits the same code, or never hits at all; so they get a perf event instead.
 */
#ifndef PROFIL_COLLECT_TICK_ALIAS_H
#define PROFIL_COLLECT_TICK_ALIAS_H

/* Look at the next few threads.  Needs the lock. */
void tick_alias_check_some(void);

void tick_alias_start_in_child(void);

#endif
