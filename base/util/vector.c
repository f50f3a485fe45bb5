#include "base/util/vector.h"

#include <string.h>

#include "base/os/pages.h"

enum { FIRST_BYTES = 16384 };

bool vector_reserve(struct vector *vector, size_t item_size, size_t extra)
{
	size_t needed = (vector->count + extra) * item_size;
	size_t bytes = vector->allocated_bytes ? vector->allocated_bytes : FIRST_BYTES;

	while (bytes < needed)
		bytes *= 2;
	if (bytes == vector->allocated_bytes)
		return true;

	void *grown = pages_grow(vector->items, vector->allocated_bytes, bytes);

	if (!grown)
		return false;
	vector->items = grown;
	vector->allocated_bytes = bytes;
	return true;
}

void *vector_append(struct vector *vector, size_t item_size, const void *items, size_t count)
{
	if (!vector_reserve(vector, item_size, count))
		return NULL;

	char *end = (char *)vector->items + vector->count * item_size;

	vector->count += count;
	return memcpy(end, items, count * item_size);
}

void vector_abandon(struct vector *vector, bool whole)
{
	if (whole)
		pages_free(vector->items, vector->allocated_bytes);
	*vector = (struct vector){ 0 };
}
