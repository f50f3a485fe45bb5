/* The calling thread's signal mask, as the kernel has it: libc's reserved signals included. */
#ifndef BASE_MASK_H
#define BASE_MASK_H

#include <signal.h>

#include "base/sys.h"

typedef uint64_t signal_mask;

#define MASK_ALL UINT64_MAX

static inline signal_mask mask_of(int signal)
{
	return (signal_mask)1 << (signal - 1);
}

/* Returns the mask that was in force. */
static inline signal_mask mask_set(signal_mask mask)
{
	signal_mask previous = 0;

	SYS(rt_sigprocmask, SIG_SETMASK, &mask, &previous, sizeof mask);
	return previous;
}

#endif
