#include "base/util/tally.h"

#include <string.h>

#include "base/os/pages.h"

enum { FIRST_BUCKETS = 1024 };

#define MOST_ENTRIES (UINT32_MAX / 2)

static size_t hash(struct tally_key key)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t mixed = ((key.a * odd + key.b) * odd + key.c) * odd;

	return (size_t)(((mixed ^ mixed >> 29) * odd) >> 32);
}

/* The bucket that holds KEY, or the empty one where it belongs. */
static uint32_t *bucket_for(const struct tally *tally, struct tally_key key)
{
	for (size_t i = hash(key);; i++) {
		uint32_t *bucket = &tally->buckets[i & (tally->bucket_count - 1)];

		if (!*bucket)
			return bucket;

		const struct tally_key *held = &tally_at(tally, *bucket - 1)->key;

		if (held->a == key.a && held->b == key.b && held->c == key.c)
			return bucket;
	}
}

/* The keys all differ, so no entry need be looked at to find a place. */
static void fill_buckets(struct tally *tally)
{
	for (size_t i = 0, mask = tally->bucket_count - 1; i < tally_size(tally); i++) {
		size_t at = hash(tally_at(tally, i)->key);

		while (tally->buckets[at & mask])
			at++;
		tally->buckets[at & mask] = (uint32_t)i + 1;
	}
}

static void empty_buckets(struct tally *tally)
{
	if (tally_size(tally))
		memset(tally->buckets, 0, tally->bucket_count * sizeof *tally->buckets);
}

bool tally_reserve(struct tally *tally)
{
	if (tally_size(tally) >= MOST_ENTRIES ||
	    !vector_reserve(&tally->entries, sizeof(struct tally_entry), 1))
		return false;
	if (tally_size(tally) < tally->bucket_count / 2)
		return true;

	size_t count = tally->bucket_count ? tally->bucket_count * 2 : FIRST_BUCKETS;
	uint32_t *buckets = pages_allocate(count * sizeof *buckets);

	if (!buckets)
		return false;
	if (tally->bucket_count)
		pages_make_resident(buckets, count * sizeof *buckets);
	pages_free(tally->buckets, tally->bucket_count * sizeof *buckets);
	tally->buckets = buckets;
	tally->bucket_count = count;
	fill_buckets(tally);
	return true;
}

struct tally_entry *tally_find(const struct tally *tally, struct tally_key key)
{
	uint32_t found = tally_size(tally) ? *bucket_for(tally, key) : 0;

	return found ? tally_at(tally, found - 1) : NULL;
}

struct tally_entry *tally_add(struct tally *tally, struct tally_key key, uint64_t amount)
{
	struct tally_entry *entry = tally_find(tally, key);

	if (!entry) {
		if (!tally_reserve(tally))
			return NULL;
		entry = tally_at(tally, tally->entries.count++);
		*entry = (struct tally_entry){ .key = key };
		*bucket_for(tally, key) = (uint32_t)tally_size(tally);
	}
	entry->sum += amount;
	return entry;
}

static void swap(struct tally_entry *left, struct tally_entry *right)
{
	struct tally_entry held = *left;

	*left = *right;
	*right = held;
}

static void sift_down(struct tally_entry *heap, size_t parent, size_t size)
{
	for (size_t child; (child = 2 * parent + 1) < size; parent = child) {
		if (child + 1 < size && heap[child + 1].key.a > heap[child].key.a)
			child++;
		if (heap[parent].key.a >= heap[child].key.a)
			return;
		swap(&heap[parent], &heap[child]);
	}
}

void tally_sort(struct tally *tally)
{
	struct tally_entry *heap = tally->entries.items;
	size_t size = tally_size(tally);

	for (size_t i = size / 2; i-- > 0;)
		sift_down(heap, i, size);
	while (size-- > 1) {
		swap(&heap[0], &heap[size]);
		sift_down(heap, 0, size);
	}
	empty_buckets(tally);
	fill_buckets(tally);
}

void tally_clear(struct tally *tally)
{
	empty_buckets(tally);
	tally->entries.count = 0;
}

void tally_abandon(struct tally *tally, bool whole)
{
	vector_abandon(&tally->entries, whole);
	if (whole)
		pages_free(tally->buckets, tally->bucket_count * sizeof *tally->buckets);
	*tally = (struct tally){ 0 };
}
