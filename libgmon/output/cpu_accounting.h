/* Where the process's CPU time went, since the start or the last reset.  Needs the lock. */
#ifndef LIBGMON_OUTPUT_CPU_ACCOUNTING_H
#define LIBGMON_OUTPUT_CPU_ACCOUNTING_H

#include <stdbool.h>
#include <stdint.h>

/* In nanoseconds.  What the last three leave of the first is unexplained. */
struct cpu_account {
	int64_t cpu, sampled, profiler, paused;
};

/* The calling thread is the profiler's from now on.  The rest are for that thread alone. */
void cpu_accounting_begin_write(void);

struct cpu_account cpu_accounting_read(void);

/* Whether most of a run of some length is unexplained, which is worth a line unasked. */
bool cpu_accounting_is_poor(void);

/* Print what was recorded, and the account. */
void cpu_accounting_say(void);

#endif
