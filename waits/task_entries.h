/*
 * Functions that the OpenMP runtime calls in place of those of tasks.  So a task's data stay as the
 * compiler laid them out, which the runtime relies on.  Each CPU's folder has them.
 */
#ifndef WAITS_TASK_ENTRIES_H
#define WAITS_TASK_ENTRIES_H

#define TASK_ENTRY_BITS 12
#define TASK_ENTRIES (1 << TASK_ENTRY_BITS)
#define TASK_ENTRY_SIZE 16

#ifndef __ASSEMBLER__
extern const char task_entries[TASK_ENTRIES][TASK_ENTRY_SIZE] __attribute__((visibility("hidden")));

/* Each of them jumps here, with its two arguments and its position. */
long run_task(long a, long b, unsigned entry) __attribute__((visibility("hidden")));
#endif

#endif
