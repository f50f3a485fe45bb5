/* Choosing the files to patch, as GMON_COUNT and GMON_LATENCY ask, at the start and later. */
#ifndef FEATURES_PATCH_PATCH_H
#define FEATURES_PATCH_PATCH_H

#include <stdbool.h>
#include <stdint.h>

/* Patch the library that holds ADDRESS, if it is new and named.  The loader must be starting it. */
void patch_new_library(uintptr_t address);

/* Call in a fork child whose module map has had to start afresh. */
void patch_renumber_modules(void);

/* Whether the executable should leave a gmon.out, as if it had been linked with -pg. */
bool patch_wants_gmon_out(void);

#endif
