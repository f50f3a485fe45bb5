/* Where the process's CPU time went, since the start or the last reset.  Needs the lock. */
#ifndef LIBGMON_BALANCE_H
#define LIBGMON_BALANCE_H

#include <stdbool.h>
#include <stdint.h>

/* In nanoseconds.  What the last three leave of the first is unexplained. */
struct balance {
	int64_t cpu, sampled, profiler, paused;
};

/* The calling thread is the profiler's from now on.  The rest are for that thread alone. */
void balance_begin_write(void);

struct balance balance_read(void);

/* Whether most of a run of some length is unexplained, which is worth a line unasked. */
bool balance_is_poor(void);

/* Print what was recorded, and the balance. */
void balance_say(void);

#endif
