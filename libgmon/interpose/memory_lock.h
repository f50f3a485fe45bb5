/* mlockall(), which locks the program's memory and leaves out the runtime's. */
#ifndef LIBGMON_INTERPOSE_MEMORY_LOCK_H
#define LIBGMON_INTERPOSE_MEMORY_LOCK_H

#include "libgmon/interpose/plain_call.h"

long memory_lock_all(const struct system_call *call);

#endif
