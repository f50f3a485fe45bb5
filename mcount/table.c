#include "mcount/table.h"

#include "base/pages.h"
#include "mcount/layout.h"

_Static_assert(offsetof(struct arc_slot, callee) == SLOT_CALLEE, "see layout.h");
_Static_assert(offsetof(struct arc_slot, caller) == SLOT_CALLER, "see layout.h");
_Static_assert(offsetof(struct arc_slot, count) == SLOT_COUNT, "see layout.h");
_Static_assert(sizeof(struct arc_slot) == SLOT_SIZE, "see layout.h");

enum {
	FIRST_HOMES = 256,
	MOST_HOMES = 1 << 26, /* the stubs' mask has 32 bits */
	/* Probes do not wrap around, so there are slots after the last that an arc can hash to. */
	OVERRUN_SLOTS = 127,
	/* A collision costs a mispredicted branch, so tables are sparse while that is cheap. */
	SMALL_HOMES = 4096,
	MEDIUM_HOMES = 65536,
	/* Each leaves a table behind. */
	MOST_RESHUFFLES = 2,
};

static size_t home_count(const struct arc_table *table)
{
	return table->slot_count - OVERRUN_SLOTS;
}

static size_t bytes_for(size_t slot_count)
{
	return sizeof(struct arc_table) + slot_count * sizeof(struct arc_slot);
}

static bool is_crowded(const struct arc_table *table)
{
	size_t homes = home_count(table);

	return table->used >= homes / (homes <= SMALL_HOMES ? 8 : homes < MEDIUM_HOMES ? 4 : 2);
}

static uintptr_t callee_of(const struct arc_slot *slot)
{
	/* Pairs with the release in fill(). */
	return atomic_load_explicit(&slot->callee, memory_order_acquire);
}

static uint64_t count_of(const struct arc_slot *slot)
{
	return atomic_load_explicit(&slot->count, memory_order_relaxed);
}

static bool holds(const struct arc_slot *slot, uintptr_t caller, uintptr_t callee)
{
	return callee_of(slot) == callee && slot->caller == caller;
}

static struct arc_slot *first_choice(struct arc_table *table, uintptr_t caller)
{
	return &table->slots[((uint32_t)(caller * HASH_CALLER) & table->mask) / SLOT_SIZE];
}

/* The arc's slot, or the empty one where it belongs, or NULL if that would be the last. */
static struct arc_slot *probe(struct arc_table *table, uintptr_t caller, uintptr_t callee)
{
	uint64_t second =
		(uint64_t)(uint32_t)(caller * HASH_CALLER + callee) * HASH_MIX >> HASH_SHIFT;
	struct arc_slot *slot = first_choice(table, caller);

	if (!callee_of(slot) || holds(slot, caller, callee))
		return slot;
	slot = &table->slots[(second & table->mask) / SLOT_SIZE];
	while (callee_of(slot) && !holds(slot, caller, callee))
		slot++;
	return slot == &table->slots[table->slot_count - 1] ? NULL : slot;
}

static void fill(struct arc_table *table, struct arc_slot *slot, uintptr_t caller, uintptr_t callee)
{
	slot->caller = caller;
	/* A drain takes a zero callee as empty, so it goes in last. */
	atomic_store_explicit(&slot->callee, callee, memory_order_release);
	table->used++;
}

/* Copy the keys of the arcs whose count is from LEAST up to, but not including, LIMIT. */
static void copy_keys(struct arc_table *to, const struct arc_table *from, uint64_t least,
		      uint64_t limit)
{
	for (const struct arc_slot *old = from->slots + 1; old < from->slots + from->slot_count;
	     old++) {
		if (!callee_of(old) || count_of(old) < least || count_of(old) >= limit)
			continue;

		struct arc_slot *slot = probe(to, old->caller, callee_of(old));

		/* One that does not fit comes back through the slow path. */
		if (slot)
			fill(to, slot, old->caller, callee_of(old));
	}
}

static void set_up(struct arc_table *table, size_t homes)
{
	table->mask = (homes - 1) * SLOT_SIZE;
	table->slot_count = homes + OVERRUN_SLOTS;
	table->slots[0].callee = NO_FUNCTION;
}

static struct arc_table *rebuild(struct arc_table *old, size_t homes)
{
	size_t bytes = bytes_for(homes + OVERRUN_SLOTS);

	if (homes > MOST_HOMES)
		return NULL;

	struct arc_table *table = old ? pages_map_resident(bytes) : pages_map(bytes);

	if (!table)
		return NULL;
	set_up(table, homes);
	table->older = old;
	if (old) {
		/* The busiest arcs go first, to get their first choice. */
		copy_keys(table, old, BUSY_COUNT / 8, UINT64_MAX);
		copy_keys(table, old, BUSY_COUNT / 1024, BUSY_COUNT / 8);
		copy_keys(table, old, 0, BUSY_COUNT / 1024);
	}
	return table;
}

static struct arc_table *grow(struct arc_table *old)
{
	size_t homes = old ? home_count(old) : 0;

	return rebuild(old, !old ? FIRST_HOMES : homes * (homes < SMALL_HOMES ? 4 : 2));
}

/* Slots cannot be swapped under an interrupted stub, so a busy arc moves up in a new table. */
static void promote(struct arc_table *_Atomic *current, const struct arc_slot *slot)
{
	struct arc_table *old = *current, *table;

	if (count_of(first_choice(old, slot->caller)) < BUSY_COUNT / 8 &&
	    old->reshuffles < MOST_RESHUFFLES && home_count(old) < MEDIUM_HOMES &&
	    (table = rebuild(old, home_count(old)))) {
		table->reshuffles = old->reshuffles + 1;
		*current = table;
	}
}

bool arc_table_holds(struct arc_table *table, uintptr_t caller, uintptr_t callee)
{
	const struct arc_slot *slot = probe(table, caller, callee);

	return slot && callee_of(slot);
}

bool arc_table_add(struct arc_table *_Atomic *current, uintptr_t caller, uintptr_t callee,
		   uint64_t count, bool may_grow)
{
	struct arc_table *table = *current;
	struct arc_slot *slot = table ? probe(table, caller, callee) : NULL;

	while (may_grow && (!slot || (!callee_of(slot) && is_crowded(table)))) {
		struct arc_table *grown = grow(table);

		if (!grown)
			break;
		*current = table = grown;
		slot = probe(table, caller, callee);
	}
	/* With no memory, fill up what there is, short of making probes very long. */
	if (!slot || (!callee_of(slot) && table->used >= home_count(table) / 8 * 7))
		return false;
	if (!callee_of(slot))
		fill(table, slot, caller, callee);
	atomic_store_explicit(&slot->count, count_of(slot) + count, memory_order_relaxed);
	if (may_grow && count_of(slot) == BUSY_COUNT + 1)
		promote(current, slot);
	return true;
}

void arc_table_drain(struct arc_table *table, arc_visitor *visit, void *context)
{
	for (; table; table = table->older) {
		for (size_t i = 1; i < table->slot_count; i++) {
			struct arc_slot *slot = &table->slots[i];
			uintptr_t callee = callee_of(slot);
			uint64_t count = callee ? count_of(slot) : 0;

			if (count > slot->drained) {
				visit(context, slot->caller, callee, count - slot->drained);
				slot->drained = count;
			}
		}
	}
}

/* Unmap TABLE alone, and return the one behind it. */
static struct arc_table *unmap_newest(struct arc_table *table)
{
	struct arc_table *older = table->older;

	pages_unmap(table, bytes_for(table->slot_count));
	return older;
}

struct arc_table *arc_table_recycle(struct arc_table *table)
{
	while (table && table->older)
		table = unmap_newest(table);
	for (size_t i = 1; table && table->used > 0; i++) {
		if (callee_of(&table->slots[i])) {
			table->slots[i] = (struct arc_slot){ 0 };
			table->used--;
		}
	}
	return table;
}

void arc_table_free(struct arc_table *table)
{
	while (table)
		table = unmap_newest(table);
}

void arc_table_restart(struct arc_table *newest)
{
	if (!newest)
		return;

	size_t homes = home_count(newest);

	for (struct arc_table *table = newest, *older; table; table = older) {
		older = table->older;
		pages_discard(table, bytes_for(table->slot_count));
	}
	set_up(newest, homes);
}
