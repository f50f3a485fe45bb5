#include "mcount/hot.h"

#include "mcount/stub_abi.h"

enum {
	/* Only the pages that hold an arc cost memory. */
	FEWEST_HOMES = 4096,
	MOST_HOMES = 32768,
	TEXT_BYTES_PER_HOME = 128,
	HOMES_PER_ARC_WHEN_DENSE = 16,
	FIRST_EVICTION_COUNT = 1 << 16,
};

static uint32_t homes = FEWEST_HOMES;

void hot_start(size_t text_bytes)
{
	while (homes < MOST_HOMES && homes < text_bytes / TEXT_BYTES_PER_HOME)
		homes *= 2;
}

uint32_t hot_mask(void)
{
	return (homes - 1) * SLOT_SIZE;
}

static struct arc_table *make(struct arc_table *older)
{
	return arc_table_make(older, homes, HOT_WAYS - 1);
}

/*
 * A page that a stub reads before it has an arc faults twice, and the second fault interrupts every
 * CPU that runs the program.  So a thread that will touch most pages gets them all at once.
 */
void hot_expect(struct arc_table *hot, size_t arcs)
{
	if (hot && arcs >= homes / HOMES_PER_ARC_WHEN_DENSE)
		arc_table_make_resident(hot);
}

/* Of the slots that ARC may have, an empty one or else the least used.  NULL if there is none. */
static struct arc_slot *best_slot(struct arc_table *table, const struct arc_slot *arc)
{
	size_t home = (arc->caller << HOT_SHIFT & hot_mask()) / SLOT_SIZE;
	struct arc_slot *best = NULL;

	/* The first slots stay empty, so that a mask of 0 finds nothing. */
	for (size_t i = home > HOT_WAYS ? home : HOT_WAYS; i < home + HOT_WAYS; i++) {
		struct arc_slot *slot = &table->slots[i];

		if (!slot->callee)
			return slot;
		if (!best || arc_count(slot) < arc_count(best))
			best = slot;
	}
	return best;
}

/* An eviction leaves a table behind, so each takes an arc four times as busy as the last did. */
static bool should_evict(const struct arc_table *table, const struct arc_slot *holder,
			 const struct arc_slot *rival)
{
	return arc_count(holder) < arc_count(rival) / 4 &&
	       arc_count(rival) >> 2 * table->evictions >= FIRST_EVICTION_COUNT;
}

static void evict(struct arc_table *_Atomic *hot, const struct arc_slot *holder,
		  const struct arc_slot *rival)
{
	struct arc_table *old = *hot, *table = make(old);

	if (!table)
		return;
	FOR_EACH_ARC(slot, old) {
		const struct arc_slot *arc = slot == holder ? rival : slot;

		if (arc_is_whole(arc))
			arc_table_fill(table, &table->slots[slot - old->slots], arc->caller,
				       arc->callee);
	}
	table->evictions = old->evictions + 1;
	*hot = table;
}

bool hot_offer(struct arc_table *_Atomic *hot, const struct arc_slot *arc, bool may_map)
{
	if (!*hot && may_map)
		*hot = make(NULL);

	struct arc_table *table = *hot;
	struct arc_slot *slot = table ? best_slot(table, arc) : NULL;

	if (slot && !slot->callee) {
		arc_table_fill(table, slot, arc->caller, arc->callee);
	} else if (slot && should_evict(table, slot, arc)) {
		if (!may_map)
			return false;
		evict(hot, slot, arc);
	}
	return table;
}
