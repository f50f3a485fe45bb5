/*
 * Unwind rules that all threads remember, for code that is never unloaded.  Finding a rule costs
 * several system calls and cache misses.  Signal-safe and without locks.
 */
#ifndef PROFIL_UNWIND_ROW_CACHE_H
#define PROFIL_UNWIND_ROW_CACHE_H

#include "profil/unwind/cfi.h"

/* Cache the code from START up to END.  There is room for two such ranges; call before sampling. */
void row_cache_allow(uintptr_t start, uintptr_t end);

/* The ROW that it gives does not say where the frame pointer was set. */
bool row_cache_get(uintptr_t address, struct row *row);

/*
 * Remember ROW, if it is of the usual kind and there is room.  Nothing is ever replaced, so half
 * of the room is kept for CALL_SITEs, which come again far more often than other addresses.
 */
void row_cache_put(uintptr_t address, const struct row *row, bool is_call_site);

#endif
