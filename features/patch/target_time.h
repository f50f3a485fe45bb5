/* Patching a file that is not counted, to time some of its functions. */
#ifndef FEATURES_PATCH_TARGET_TIME_H
#define FEATURES_PATCH_TARGET_TIME_H

#include "features/patch/target.h"

void target_time(const struct target *target);

#endif
