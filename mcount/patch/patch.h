/* Counting the calls of code that was not built with -pg, as GMON_COUNT asks. */
#ifndef MCOUNT_PATCH_PATCH_H
#define MCOUNT_PATCH_PATCH_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Patch the executable and the libraries that are named.  Call once, without the lock, before the
 * runtime makes a thread.  USES_PG says that the executable was linked with -pg.
 */
void patch_start(bool uses_pg);

/* Patch the library that holds ADDRESS, if it is new and named.  The loader must be starting it. */
void patch_new_library(uintptr_t address);

/* Call in a fork child whose module map has had to start afresh. */
void patch_renumber_modules(void);

/* Whether the executable should leave a gmon.out, as if it had been linked with -pg. */
bool patch_wants_gmon_out(void);

#endif
