#include "tool/util/list.h"

void *list_grow(void *items, size_t *capacity, size_t item_size)
{
	*capacity = *capacity ? *capacity * 2 : 4;
	return allocated(*capacity < NONE ? reallocarray(items, *capacity, item_size) : NULL);
}

void list_sort(void *items, size_t count, size_t item_size,
	       int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, item_size, compare);
}

int list_compare_keys(const void *left, const void *right)
{
	return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t list_rank(const void *items, size_t count, size_t item_size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (*(const uint64_t *)((const char *)items + middle * item_size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

void strings_free(string_list *strings)
{
	EACH(string, *strings)
		free(*string);
	free(strings->items);
	*strings = (string_list){ 0 };
}
