/* A growing array in pages of its own.  All zeros is an empty one.  Items move when it grows. */
#ifndef BASE_UTIL_VECTOR_H
#define BASE_UTIL_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

struct vector {
	void *items;
	size_t count;
	size_t allocated_bytes;
};

/* Make room for EXTRA more items of ITEM_SIZE bytes.  Returns false if memory ran out. */
bool vector_reserve(struct vector *vector, size_t item_size, size_t extra);

/* Append COUNT items, copied from ITEMS.  Returns the first, or NULL if memory ran out. */
void *vector_append(struct vector *vector, size_t item_size, const void *items, size_t count);

/* Empty VECTOR, and free its memory if it is WHOLE: a fork can catch it half changed. */
void vector_abandon(struct vector *vector, bool whole);

#endif
