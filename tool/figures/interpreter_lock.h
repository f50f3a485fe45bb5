/*
 * CPython runs one thread of a process at a time.  The others keep waking to ask for its lock, and
 * on a crowded CPU each then waits for a core, which looks like having work.
 */
#ifndef TOOL_FIGURES_INTERPRETER_LOCK_H
#define TOOL_FIGURES_INTERPRETER_LOCK_H

#include "tool/model/profile.h"

/* By frame, whether its code runs only with that lock held; allocated.  NULL if none does. */
bool *interpreter_lock_find(const struct profile *profile);

#endif
