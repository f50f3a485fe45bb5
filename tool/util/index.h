/* Numbers pairs of words 0, 1, 2... in order of first sight.  All zeros is an empty one. */
#ifndef TOOL_UTIL_INDEX_H
#define TOOL_UTIL_INDEX_H

#include "tool/util/list.h"

struct index_key {
	uint64_t a, b;
};

struct index {
	LIST(struct index_key) keys;
	uint32_t *buckets;
	size_t bucket_count;
};

/* The pair's number.  It is new if that equals how many there were before. */
uint32_t index_add(struct index *index, uint64_t a, uint64_t b);

/* The pair's number, or NONE. */
uint32_t index_find(const struct index *index, uint64_t a, uint64_t b);

/* The same for a string within SCOPE, which is known by a 96-bit hash. */
uint32_t index_add_string(struct index *index, uint32_t scope, const char *string);
uint32_t index_find_string(const struct index *index, uint32_t scope, const char *string);

void index_free(struct index *index);

#endif
