/* Bringing up the machinery that a profile and profil(3) share, here and in each fork child. */
#ifndef LIBGMON_RUNTIME_H
#define LIBGMON_RUNTIME_H

/* Start sampling every thread.  Only the first call does anything.  Not signal-safe. */
void runtime_start(void);

#endif
