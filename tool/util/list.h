/* Growing arrays.  Running out of memory ends the command with a message. */
#ifndef TOOL_UTIL_LIST_H
#define TOOL_UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "tool/util/memory.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* No position in a list. */
#define NONE UINT32_MAX

/* All zeros is an empty one. */
#define LIST(type)                                                                                 \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

#define ITEM_SIZE(list) sizeof(__typeof__(*(list).items))

/* Append ITEM.  The others may move. */
#define PUSH(list, ...)                                                                            \
	do {                                                                                       \
		if ((list).count == (list).capacity)                                               \
			(list).items = list_grow((list).items, &(list).capacity, ITEM_SIZE(list)); \
		(list).items[(list).count] = (__VA_ARGS__);                                        \
		(list).count++;                                                                    \
	} while (0)

/* The address of the item at POSITION, which is checked. */
#define AT(list, position)                                                                         \
	((__typeof__(*(list).items) *)list_at((list).items, (list).count, ITEM_SIZE(list),         \
					      position))

/* The same, but a POSITION just past the end, as an index gives a new key, first gets the item. */
#define AT_OR_PUSH(list, position, ...)                                                            \
	({                                                                                         \
		size_t wanted_position = (position);                                               \
		if (wanted_position == (list).count)                                               \
			PUSH(list, __VA_ARGS__);                                                   \
		AT(list, wanted_position);                                                         \
	})

#define LAST(list) AT(list, (list).count - 1)

#define EACH(item, list)                                                                           \
	for (__typeof__(*(list).items) *item = (list).items;                                       \
	     item && item < (list).items + (list).count; item++)

/* Drop each ITEM of which CONDITION is false. */
#define KEEP(item, list, condition)                                                                \
	do {                                                                                       \
		size_t kept = 0;                                                                   \
		EACH(item, list)                                                                   \
			if (condition)                                                             \
				(list).items[kept++] = *item;                                      \
		(list).count = kept;                                                               \
	} while (0)

#define SORT(list, compare) list_sort((list).items, (list).count, ITEM_SIZE(list), compare)

/* For comparison functions: -1, 0 or 1. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

typedef LIST(char *) string_list;

void *list_grow(void *items, size_t *capacity, size_t item_size);

static inline void *list_at(void *items, size_t count, size_t item_size, size_t position)
{
	if (!items || position >= count)
		abort();
	return (char *)items + position * item_size;
}

void list_sort(void *items, size_t count, size_t item_size,
	       int (*compare)(const void *, const void *));

/* For items that begin with a uint64_t, which is their key. */
int list_compare_keys(const void *left, const void *right);

#define SORT_BY_KEY(list) SORT(list, list_compare_keys)

/* The same, but COMPARE orders those that have one key. */
void list_sort_ties(void *items, size_t count, size_t item_size,
		    int (*compare)(const void *, const void *));

#define SORT_BY_KEY_THEN(list, compare)                                                            \
	list_sort_ties((list).items, (list).count, ITEM_SIZE(list), compare)

/* How many of COUNT such ITEMS, which are sorted, have a key of at most KEY. */
size_t list_rank(const void *items, size_t count, size_t item_size, uint64_t key);

#define RANK(list, key) list_rank((list).items, (list).count, ITEM_SIZE(list), key)

void strings_free(string_list *strings);

#endif
