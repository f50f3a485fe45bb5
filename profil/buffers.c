#include "profil/buffers.h"

#include "base/clock.h"
#include "base/losses.h"
#include "base/random.h"
#include "base/vector.h"

#define TICK_NS (NS_PER_SECOND / BUFFERS_RATE)

enum { SCALE_ONE = 65536, OVERFLOW_SCALE = 2 };

static struct vector regions;
static size_t counter_size;

/* The time that the current tick has had, and how far into it the PC is taken. */
static int64_t tick_filled_ns, tick_pick_ns;

bool buffers_set(const struct prof *given, size_t count, bool wide_counters)
{
	regions.count = 0;
	counter_size = wide_counters ? sizeof(uint32_t) : sizeof(uint16_t);
	return count == 0 || vector_append(&regions, sizeof *given, given, count);
}

static bool is_overflow_bin(const struct prof *region)
{
	return region->pr_off == 0 && region->pr_scale == OVERFLOW_SCALE;
}

/* REGION's counter for PC, or NULL. */
static void *counter_in(const struct prof *region, uintptr_t pc)
{
	uint64_t steps = (pc - region->pr_off) / counter_size, scaled;

	if (pc < region->pr_off || __builtin_mul_overflow(steps, region->pr_scale, &scaled) ||
	    scaled / SCALE_ONE >= region->pr_size / counter_size)
		return NULL;
	return (char *)region->pr_base + scaled / SCALE_ONE * counter_size;
}

/* Where regions overlap, the first wins. */
static void *counter_for(uintptr_t pc)
{
	void *overflow = NULL;

	for (size_t i = 0; i < regions.count; i++) {
		const struct prof *region = (const struct prof *)regions.items + i;
		void *counter = counter_in(region, is_overflow_bin(region) ? 0 : pc);

		if (is_overflow_bin(region))
			overflow = counter;
		else if (counter)
			return counter;
	}
	return overflow;
}

static void count_tick(void *counter)
{
	if (counter_size == sizeof(uint16_t) && *(uint16_t *)counter < UINT16_MAX)
		++*(uint16_t *)counter;
	else if (counter_size == sizeof(uint32_t) && *(uint32_t *)counter < UINT32_MAX)
		++*(uint32_t *)counter;
	else
		losses_add(LOSS_PROFIL_TICKS, 1);
}

void buffers_add(uintptr_t pc, int64_t ns)
{
	if (regions.count == 0)
		return;

	void *counter = counter_for(pc);

	/* One random moment in each tick, since a fixed one could fall in step with the threads. */
	for (tick_filled_ns += ns; tick_filled_ns > tick_pick_ns; tick_filled_ns -= TICK_NS) {
		if (counter)
			count_tick(counter);
		tick_pick_ns = (int64_t)(random_next() % TICK_NS);
	}
}

void buffers_start_in_child(bool whole)
{
	if (!whole)
		vector_abandon(&regions, false);
}
