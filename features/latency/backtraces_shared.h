/*
 * Keeping the trampolines of timed calls out of the program's own backtraces.  No name is exported
 * for this, so a program that times nothing is not touched.
 */
#ifndef FEATURES_LATENCY_BACKTRACES_SHARED_H
#define FEATURES_LATENCY_BACKTRACES_SHARED_H

#include <stdint.h>

/* Lead the backtrace() and _Unwind_Backtrace() of the object at ADDRESS through a filter. */
void backtraces_filter_in(uintptr_t address);

#endif
