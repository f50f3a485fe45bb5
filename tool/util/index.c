#include "tool/util/index.h"

#define ODD UINT64_C(0x9e3779b97f4a7c15)
#define OTHER_ODD UINT64_C(0xd6e8feb86659fd93)

static uint64_t stir(uint64_t word, uint64_t multiplier)
{
	word *= multiplier;
	return word ^ word >> 32;
}

/* A bucket holds a number plus one, or 0. */
static uint32_t *bucket_for(const struct index *index, uint64_t a, uint64_t b)
{
	for (size_t i = stir(stir(a, ODD) + b, OTHER_ODD);; i++) {
		uint32_t *bucket = &index->buckets[i & (index->bucket_count - 1)];

		if (!*bucket || (index->keys.items[*bucket - 1].a == a &&
				 index->keys.items[*bucket - 1].b == b))
			return bucket;
	}
}

static void grow(struct index *index)
{
	free(index->buckets);
	index->bucket_count = index->bucket_count ? index->bucket_count * 4 : 16;
	index->buckets = allocate(index->bucket_count, sizeof *index->buckets);
	for (size_t i = 0; i < index->keys.count; i++)
		*bucket_for(index, index->keys.items[i].a, index->keys.items[i].b) =
			(uint32_t)i + 1;
}

uint32_t index_add(struct index *index, uint64_t a, uint64_t b)
{
	if (index->keys.count >= index->bucket_count / 2)
		grow(index);

	uint32_t *bucket = bucket_for(index, a, b);

	if (!*bucket) {
		PUSH(index->keys, (struct index_key){ a, b });
		*bucket = (uint32_t)index->keys.count;
	}
	return *bucket - 1;
}

uint32_t index_find(const struct index *index, uint64_t a, uint64_t b)
{
	return index->buckets ? *bucket_for(index, a, b) - 1 : NONE;
}

static struct index_key key_of(uint32_t scope, const char *string)
{
	uint64_t first = 1, second = 2;

	for (; *string; string++) {
		first = stir(first + (uint8_t)*string, ODD);
		second = stir(second + (uint8_t)*string, OTHER_ODD);
	}
	return (struct index_key){ first, second << 32 | scope };
}

uint32_t index_add_string(struct index *index, uint32_t scope, const char *string)
{
	struct index_key key = key_of(scope, string);

	return index_add(index, key.a, key.b);
}

uint32_t index_find_string(const struct index *index, uint32_t scope, const char *string)
{
	struct index_key key = key_of(scope, string);

	return index_find(index, key.a, key.b);
}

void index_free(struct index *index)
{
	free(index->keys.items);
	free(index->buckets);
	*index = (struct index){ 0 };
}
