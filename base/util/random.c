#include "base/util/random.h"

#include <stdatomic.h>

#define ODD UINT64_C(0x9e3779b97f4a7c15)

static _Atomic uint64_t state;

uint64_t random_next(void)
{
	uint64_t mixed = atomic_fetch_add_explicit(&state, ODD, memory_order_relaxed);

	mixed = (mixed ^ mixed >> 32) * ODD;
	mixed = (mixed ^ mixed >> 29) * ODD;
	return mixed ^ mixed >> 32;
}

void random_seed(uint64_t seed)
{
	state = seed;
}
