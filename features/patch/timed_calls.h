/*
 * What patching needs in order to time calls, as GMON_LATENCY asks.  features/latency/ has it, but
 * only for libgmon.so.0 on x86-64; see doc/design/timed-functions.md.
 */
#ifndef FEATURES_PATCH_TIMED_CALLS_H
#define FEATURES_PATCH_TIMED_CALLS_H

#include "base/process/elf_object.h"

/* Returns false, having said why, if calls cannot be timed.  NOTE_LIBRARY hears of later loads. */
bool timed_calls_start(void (*note_library)(uintptr_t address));

/* Call for each module before it runs.  No call is timed that comes from one that KNOWS_RETURNS. */
void timed_calls_note_module(const struct elf_object *elf, bool knows_returns);

/* What the stub of the function at ADDRESS calls, and the number that it passes. */
uintptr_t timed_calls_hook(void);
uint32_t timed_calls_number(uintptr_t address);

#endif
