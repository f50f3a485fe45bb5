/* One copy of each string, so that equal strings have equal addresses.  All zeros is an empty one.
 */
#ifndef TOOL_UTIL_POOL_H
#define TOOL_UTIL_POOL_H

#include "tool/util/index.h"

struct pool {
	struct index index;
	string_list strings;
};

/* The pool's copy of STRING; or NULL if that is NULL. */
const char *pool_add(struct pool *pool, const char *string);

/* The same if the pool has it already, or else NULL. */
const char *pool_find(const struct pool *pool, const char *string);

void pool_free(struct pool *pool);

#endif
