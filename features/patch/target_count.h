/* Patching a file to count its calls, by a plan or else by its NOPs. */
#ifndef FEATURES_PATCH_TARGET_COUNT_H
#define FEATURES_PATCH_TARGET_COUNT_H

#include "features/patch/target.h"

/* A plan does the timing too.  Returns the record of what came of it; NULL if memory ran out. */
const struct patched *target_count(const struct target *target);

#endif
