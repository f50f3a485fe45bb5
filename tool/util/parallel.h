/* Sharing work among the CPUs that this process may use. */
#ifndef TOOL_UTIL_PARALLEL_H
#define TOOL_UTIL_PARALLEL_H

#include <stddef.h>

int parallel_cpu_count(void);

/*
 * Call WORK with CONTEXT and each number below COUNT, lowest first, and wait for all.  Calls may
 * nest: there is never more than a thread for each CPU.
 */
void parallel_for(size_t count, void (*work)(void *context, size_t number), void *context);

#endif
