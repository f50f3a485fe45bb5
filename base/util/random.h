#ifndef BASE_UTIL_RANDOM_H
#define BASE_UTIL_RANDOM_H

#include <stdint.h>

/* A number that is random enough for choosing phases.  Safe in any context. */
uint64_t random_next(void);

void random_seed(uint64_t seed);

#endif
