#include "profil/collect/profil_buffers.h"

#include "base/os/clock.h"
#include "base/process/losses.h"
#include "base/util/random.h"
#include "base/util/vector.h"

#define TICK_NS (NS_PER_SECOND / BUFFERS_RATE)

enum { SCALE_ONE = 65536, OVERFLOW_SCALE = 2 };

static struct vector regions;
static size_t counter_size;
static bool is_sprofil;

/* The time that the current tick has had, and how far into it the PC is taken. */
static int64_t tick_filled_ns, tick_pick_ns;

bool profil_buffers_set(const struct prof *given, size_t count, enum profil_buffers_kind kind)
{
	regions.count = 0;
	is_sprofil = kind != BUFFERS_PROFIL;
	counter_size = kind == BUFFERS_SPROFIL_WIDE ? sizeof(uint32_t) : sizeof(uint16_t);
	return count == 0 || vector_append(&regions, sizeof *given, given, count);
}

static bool is_overflow_bin(const struct prof *region)
{
	return is_sprofil && region->pr_off == 0 && region->pr_scale == OVERFLOW_SCALE;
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

/* Where regions overlap, the one that covers the least code wins. */
static void *counter_for(uintptr_t pc)
{
	void *overflow = NULL, *best = NULL;
	uint64_t narrowest = UINT64_MAX;

	for (size_t i = 0; i < regions.count; i++) {
		const struct prof *region = (const struct prof *)regions.items + i;
		void *counter = counter_in(region, is_overflow_bin(region) ? 0 : pc);
		uint64_t width =
			region->pr_size * SCALE_ONE / (region->pr_scale ? region->pr_scale : 1);

		if (is_overflow_bin(region)) {
			overflow = counter;
		} else if (counter && width < narrowest &&
			   (!is_sprofil || region->pr_scale >= OVERFLOW_SCALE)) {
			best = counter;
			narrowest = width;
		}
	}
	return best ? best : overflow;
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

void profil_buffers_add(uintptr_t pc, int64_t ns)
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

void profil_buffers_start_in_child(bool whole)
{
	if (!whole)
		vector_abandon(&regions, false);
}
