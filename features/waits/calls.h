/* What the program's threads do when a wrapper calls the runtime: they log events.  Signal-safe. */
#ifndef FEATURES_WAITS_CALLS_H
#define FEATURES_WAITS_CALLS_H

#include "features/waits/thread_waits.h"

extern struct waits_library WAITS_LIBRARY __attribute__((weak, visibility("default")));
extern const struct waits_recorder wait_calls_recorder;

/* Make releases of OBJECT, which may be NULL, take the slow path, instead of those before. */
void wait_calls_watch(atomic_uint **raised, const void *object);

#endif
