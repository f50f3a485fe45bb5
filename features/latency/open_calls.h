/*
 * The calls that have begun and not ended, in one hash table for all threads, since a coroutine's
 * call may end on another.  A key belongs to one stack or thread, so only one thread at a time uses
 * it.  Entries are reused but never unlinked, so there is no lock.  Signal-safe.
 */
#ifndef FEATURES_LATENCY_OPEN_CALLS_H
#define FEATURES_LATENCY_OPEN_CALLS_H

#include <stdatomic.h>

#include "features/latency/readings.h"

struct open_call {
	_Alignas(64) _Atomic uintptr_t key; /* 0 if the entry is free */
	struct open_call *next;
	uint32_t timer, thread;
	int64_t start;	     /* on the fast clock */
	int64_t outer_start; /* of the call that it is in, or 0 */
	uintptr_t frame, return_address;
	uint64_t registers;
	uint64_t twins; /* 0, unless several calls had the key at once: how many are still open */
	struct reading before;
};

enum { OPEN_CALLS_BITS = 14 };

/* NULL until open_calls_start(), which needs the lock and returns false if memory ran out. */
extern struct open_call *_Atomic *_Atomic open_calls_buckets;
bool open_calls_start(void);

static inline size_t open_calls_hash(uintptr_t key)
{
	return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - OPEN_CALLS_BITS);
}

static inline struct open_call *open_calls_chain(uintptr_t key)
{
	struct open_call *_Atomic *buckets = open_calls_buckets;

	return buckets ? buckets[open_calls_hash(key)] : NULL;
}

#define FOR_EACH_OPEN_CALL(call, wanted)                                                           \
	for (struct open_call *call = open_calls_chain(wanted); call; call = call->next)           \
		if (atomic_load_explicit(&call->key, memory_order_relaxed) == (wanted))

struct open_call *open_calls_grow(uintptr_t key);

/* An entry that now has KEY, or NULL if there is no room. */
static inline struct open_call *open_calls_add(uintptr_t key)
{
	for (struct open_call *call = open_calls_chain(key); call; call = call->next)
		if (atomic_load_explicit(&call->key, memory_order_relaxed) == 0 &&
		    atomic_compare_exchange_strong(&call->key, &(uintptr_t){ 0 }, key))
			return call;
	return open_calls_grow(key);
}

static inline void open_calls_remove(struct open_call *call)
{
	/* Pairs with the exchange above. */
	atomic_store_explicit(&call->key, 0, memory_order_release);
}

#endif
