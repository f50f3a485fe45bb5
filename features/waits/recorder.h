/* Recording the waits that libgmon-waits.so sees.  See doc/design/waits.md. */
#ifndef FEATURES_WAITS_RECORDER_H
#define FEATURES_WAITS_RECORDER_H

#include "base/process/features.h"

extern const struct feature waits_feature;

bool waits_library_is_loaded(void);

#endif
