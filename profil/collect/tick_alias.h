/*
 * Rescuing threads that run in step with the kernel's tick, as control loops and audio do.  The
 * tick then always hits the same code, or never hits at all; so they get a perf event instead.
 */
#ifndef PROFIL_RHYTHM_H
#define PROFIL_RHYTHM_H

/* Look at the next few threads.  Needs the lock. */
void rhythm_check_some(void);

void rhythm_start_in_child(void);

#endif
