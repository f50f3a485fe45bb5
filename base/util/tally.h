/*
 * A table from three-word keys to 64-bit sums, with entries kept in order of arrival, so that an
 * entry's position can serve as its id.  All zeros is an empty one.  Signal-safe; not thread-safe.
 */
#ifndef BASE_UTIL_TALLY_H
#define BASE_UTIL_TALLY_H

#include <stdint.h>

#include "base/util/vector.h"

struct tally_key {
	uint64_t a, b, c;
};

struct tally_entry {
	struct tally_key key;
	uint64_t sum;
};

struct tally {
	struct vector entries;
	uint32_t *buckets; /* an entry's position plus one, or 0 */
	size_t bucket_count;
};

static inline struct tally_entry *tally_at(const struct tally *tally, size_t position)
{
	return (struct tally_entry *)tally->entries.items + position;
}

static inline size_t tally_size(const struct tally *tally)
{
	return tally->entries.count;
}

/* Make room for one more entry.  Returns false if memory ran out. */
bool tally_reserve(struct tally *tally);

/* KEY's entry, or NULL.  It stays valid until the next addition. */
struct tally_entry *tally_find(const struct tally *tally, struct tally_key key);

/* Add AMOUNT to KEY's entry, creating it if it is new.  Returns it, or NULL if memory ran out. */
struct tally_entry *tally_add(struct tally *tally, struct tally_key key, uint64_t amount);

/* Order the entries by their keys' first word.  Needs no memory. */
void tally_sort(struct tally *tally);

/* Remove all entries and keep the memory. */
void tally_clear(struct tally *tally);

/* Remove all entries; see vector_abandon(). */
void tally_abandon(struct tally *tally, bool whole);

#endif
