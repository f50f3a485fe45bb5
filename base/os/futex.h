/* Sleeping on a word of this process's memory. */
#ifndef BASE_OS_FUTEX_H
#define BASE_OS_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>

#include "base/os/clock.h"

/* Sleep while WORD holds EXPECTED, for at most NS.  May return early. */
static inline void futex_wait(atomic_int *word, int expected, int64_t ns)
{
	struct timespec limit = clock_timespec(ns);

	SYS(futex, word, FUTEX_WAIT_PRIVATE, expected, &limit);
}

static inline void futex_wake(atomic_int *word, int sleepers)
{
	SYS(futex, word, FUTEX_WAKE_PRIVATE, sleepers);
}

#endif
