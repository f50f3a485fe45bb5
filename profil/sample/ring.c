#include "profil/sample/ring.h"

#include "base/process/features.h"

/* A trace is a word of samples, grain, mode, kind and depth; the time; the charge; the stack. */
enum { HEAD_WORDS = 3, SAMPLES_SHIFT = 32, GRAIN_SHIFT = 15, MODE_SHIFT = 12, KIND_SHIFT = 10 };

enum {
	DEPTH_MASK = (1 << KIND_SHIFT) - 1,
	KIND_MASK = 3,
	MODE_MASK = 7,
	GRAIN_MASK = (1 << 17) - 1
};

_Static_assert((int)DEEPEST_TRACE <= DEPTH_MASK && (int)TRACE_KINDS <= KIND_MASK + 1 &&
		       (int)CPU_MODES <= MODE_MASK + 1,
	       "they fit the word");

static uint32_t ring_words(void)
{
	return features_want.stacks ? 4 * DEEPEST_TRACE : 128;
}

size_t ring_size(void)
{
	return ring_words() * sizeof(uintptr_t);
}

bool ring_put(struct sampling *sampling, const struct trace *trace, struct weight weight)
{
	uint32_t mask = ring_words() - 1;
	uint32_t head = atomic_load_explicit(&sampling->ring_head, memory_order_relaxed);
	/* Pairs with the release in ring_take(). */
	uint32_t tail = atomic_load_explicit(&sampling->ring_tail, memory_order_acquire);

	if (head - tail + HEAD_WORDS + trace->depth > ring_words())
		return false;
	sampling->ring[head++ & mask] =
		(uintptr_t)weight.samples << SAMPLES_SHIFT |
		(uintptr_t)(weight.grain < GRAIN_MASK ? weight.grain : GRAIN_MASK) << GRAIN_SHIFT |
		(uintptr_t)trace->mode << MODE_SHIFT | (uintptr_t)trace->kind << KIND_SHIFT |
		trace->depth;
	sampling->ring[head++ & mask] = (uintptr_t)trace->taken_at;
	sampling->ring[head++ & mask] = trace->charged;
	for (size_t i = 0; i < trace->depth; i++)
		sampling->ring[head++ & mask] = trace->addresses[i];
	/* Pairs with the load in ring_take(). */
	sampling->ring_head = head;
	return true;
}

struct weight ring_take(struct sampling *sampling, struct trace *trace)
{
	uint32_t mask = ring_words() - 1;
	uint32_t tail = atomic_load_explicit(&sampling->ring_tail, memory_order_relaxed);

	if (tail == sampling->ring_head)
		return (struct weight){ 0 };

	uintptr_t header = sampling->ring[tail++ & mask];

	trace->kind = header >> KIND_SHIFT & KIND_MASK;
	trace->mode = header >> MODE_SHIFT & MODE_MASK;
	trace->depth = header & DEPTH_MASK;
	trace->taken_at = (int64_t)sampling->ring[tail++ & mask];
	trace->charged = sampling->ring[tail++ & mask];
	for (size_t i = 0; i < trace->depth; i++)
		trace->addresses[i] = sampling->ring[tail++ & mask];
	atomic_store_explicit(&sampling->ring_tail, tail, memory_order_release);
	return (struct weight){ (uint32_t)(header >> SAMPLES_SHIFT),
				header >> GRAIN_SHIFT & GRAIN_MASK };
}
