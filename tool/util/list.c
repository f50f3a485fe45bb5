#include "tool/util/list.h"

#include <string.h>

void *list_grow(void *items, size_t *capacity, size_t item_size)
{
	*capacity = *capacity ? *capacity * 2 : 4;
	return allocated(*capacity < NONE ? reallocarray(items, *capacity, item_size) : NULL);
}

/* A radix sort, which keeps the order of equals.  It moves each item once, however large. */
static void sort_by_key(char *items, size_t count, size_t item_size)
{
	enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
	struct ranked {
		uint64_t key;
		size_t position;
	} *from = allocate(count, sizeof *from), *to = allocate(count, sizeof *to), *spare;
	uint64_t differing = 0;

	for (size_t i = 0; i < count; i++) {
		from[i] = (struct ranked){ *(const uint64_t *)(items + i * item_size), i };
		differing |= from[i].key ^ from[0].key;
	}
	for (unsigned shift = 0; shift < 64 && differing >> shift; shift += DIGIT_BITS) {
		size_t starts[DIGITS + 1] = { 0 };

		for (size_t i = 0; i < count; i++)
			starts[(from[i].key >> shift) % DIGITS + 1]++;
		for (size_t digit = 1; digit < DIGITS; digit++)
			starts[digit] += starts[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
		spare = from, from = to, to = spare;
	}
	free(to);

	char *copy = memcpy(allocate(count, item_size), items, count * item_size);

	for (size_t i = 0; i < count; i++)
		memcpy(items + i * item_size, copy + from[i].position * item_size, item_size);
	free(copy);
	free(from);
}

/* The first SORTED items are in order, so only the rest are sorted, and put in from the last. */
static void merge_by_key(char *items, size_t sorted, size_t count, size_t item_size)
{
	size_t left = count - sorted;
	char *rest =
		memcpy(allocate(left, item_size), items + sorted * item_size, left * item_size);

	sort_by_key(rest, left, item_size);
	while (left-- > 0) {
		const char *item = rest + left * item_size;
		const size_t rank = list_rank(items, sorted, item_size, *(const uint64_t *)item);
		char *place = items + (rank + left) * item_size;

		memmove(place + item_size, items + rank * item_size, (sorted - rank) * item_size);
		memcpy(place, item, item_size);
		sorted = rank;
	}
	free(rest);
}

void list_sort(void *items, size_t count, size_t item_size,
	       int (*compare)(const void *, const void *))
{
	enum { FEWEST_FOR_RADIX = 1000 };
	size_t in_order = 1;

	while (in_order < count && compare((char *)items + (in_order - 1) * item_size,
					   (char *)items + in_order * item_size) <= 0)
		in_order++;
	if (in_order >= count)
		return;
	if (compare != list_compare_keys || count < FEWEST_FOR_RADIX)
		qsort(items, count, item_size, compare);
	else if (in_order > count / 2)
		merge_by_key(items, in_order, count, item_size);
	else
		sort_by_key(items, count, item_size);
}

void list_sort_ties(void *items, size_t count, size_t item_size,
		    int (*compare)(const void *, const void *))
{
	list_sort(items, count, item_size, list_compare_keys);
	for (size_t first = 0, end = 0; first < count; first = end) {
		char *tied = (char *)items + first * item_size;

		while (end < count && list_compare_keys(tied, (char *)items + end * item_size) == 0)
			end++;
		list_sort(tied, end - first, item_size, compare);
	}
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
