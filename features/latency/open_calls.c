#include "features/latency/open_calls.h"

#include "base/os/pages.h"
#include "base/process/process.h"

enum { CHUNK_CALLS = 2048, MOST_CHUNKS = 512 };

PER_PROCESS struct open_call *_Atomic *_Atomic open_calls_buckets;

static PER_PROCESS struct table {
	struct open_call *_Atomic buckets[1 << OPEN_CALLS_BITS];
	struct open_call *_Atomic chunks[MOST_CHUNKS];
	atomic_size_t used;
} * _Atomic table;

bool open_calls_start(void)
{
	struct table *current = table;

	if (!current && (current = pages_allocate(sizeof *current))) {
		table = current;
		open_calls_buckets = current->buckets;
	}
	return current;
}

static struct open_call *allocate(struct table *from)
{
	const size_t chunk_size = CHUNK_CALLS * sizeof(struct open_call);
	size_t number = from->used++;

	if (number / CHUNK_CALLS >= MOST_CHUNKS)
		return NULL;

	struct open_call *_Atomic *chunk = &from->chunks[number / CHUNK_CALLS];

	if (!*chunk) {
		struct open_call *fresh = pages_allocate(chunk_size);

		if (!atomic_compare_exchange_strong(chunk, &(struct open_call *){ NULL }, fresh))
			pages_free(fresh, chunk_size);
	}
	return *chunk ? *chunk + number % CHUNK_CALLS : NULL;
}

struct open_call *open_calls_grow(uintptr_t key)
{
	struct table *current = table;
	struct open_call *call = current ? allocate(current) : NULL;

	if (call) {
		struct open_call *_Atomic *bucket = &current->buckets[open_calls_hash(key)];

		call->key = key;
		while (!atomic_compare_exchange_weak(bucket, &call->next, call))
			;
	}
	return call;
}
