#include "mcount/arcs.h"

#include "mcount/hot.h"
#include "mcount/patch/patched.h"
#include "mcount/patch/site_counts.h"
#include "mcount/stub_abi.h"

enum {
	/* Probes do not wrap around, so these follow the homes.  The last stays empty. */
	SPARE_SLOTS = 47,
	FIRST_HOMES = 64, /* with those and the header, 4 KiB */
	SMALL_HOMES = 4096,
};

/* The arc's slot, or the empty one where it belongs, or NULL if that would be the last. */
static struct arc_slot *probe(struct arc_table *table, uintptr_t caller, uintptr_t callee)
{
	uint64_t hash =
		(uint64_t)(uint32_t)(caller * HASH_CALLER + callee) * HASH_MIX >> HASH_SHIFT;
	struct arc_slot *slot = &table->slots[(hash & arc_table_mask(table)) / SLOT_SIZE];

	while (slot->callee && (slot->callee != callee || slot->caller != caller))
		slot++;
	return slot == &table->slots[table->slot_count - 1] ? NULL : slot;
}

static bool is_crowded(const struct arc_table *table)
{
	return table->used >= table->homes / (table->homes <= SMALL_HOMES ? 4 : 2);
}

static struct arc_table *grow(struct arc_table *old)
{
	if (!old)
		return arc_table_make(NULL, FIRST_HOMES, SPARE_SLOTS, false);

	size_t homes = (size_t)old->homes * (old->homes < SMALL_HOMES ? 4 : 2);
	struct arc_table *table = arc_table_make(old, homes, SPARE_SLOTS, true);

	if (!table)
		return NULL;
	FOR_EACH_ARC(arc, old) {
		struct arc_slot *slot = probe(table, arc->caller, arc->callee);

		/* One that does not fit comes back through the slow path. */
		if (slot)
			arc_table_fill(table, slot, arc->caller, arc->callee);
	}
	return table;
}

bool arcs_hold(const struct arcs *arcs, uintptr_t caller, uintptr_t callee)
{
	const struct arc_slot *slot = arcs->all ? probe(arcs->all, caller, callee) : NULL;

	return slot && slot->callee;
}

bool arcs_add(struct arcs *arcs, uintptr_t caller, uintptr_t callee, bool may_map)
{
	struct arc_table *table = arcs->all;
	struct arc_slot *slot = table ? probe(table, caller, callee) : NULL;

	while (may_map && (!slot || (!slot->callee && is_crowded(table)))) {
		struct arc_table *grown = grow(table);

		if (!grown)
			break;
		arcs->all = table = grown;
		slot = probe(table, caller, callee);
	}
	/* With no memory, fill up what there is, short of making probes very long. */
	if (!slot || (!slot->callee && table->used >= table->homes / 8 * 7))
		return false;
	if (!slot->callee)
		arc_table_fill(table, slot, caller, callee);

	uint64_t count = arc_count(slot);

	atomic_store_explicit(&slot->count, count + 1, memory_order_relaxed);
	if (may_map && (uint16_t)count == WARM_COUNT)
		hot_offer(&arcs->hot, slot);
	return true;
}

struct relay {
	arc_visitor *visit;
	void *context;
};

static void visit_as_function(void *context, uintptr_t caller, uintptr_t callee, uint64_t count)
{
	const struct relay *relay = context;

	if ((callee = patched_function_of(callee)))
		relay->visit(relay->context, caller, callee, count);
}

void arcs_drain(const struct arcs *arcs, arc_visitor *visit, void *context)
{
	struct relay relay = { visit, context };

	if (patched_modules) {
		site_counts_drain(arcs->sites, visit, context);
		visit = visit_as_function;
		context = &relay;
	}
	arc_table_drain(arcs->all, visit, context);
	arc_table_drain(arcs->hot, visit, context);
}

void arcs_recycle(struct arcs *arcs)
{
	arcs->all = arc_table_recycle(arcs->all);
	arcs->hot = arc_table_recycle(arcs->hot);
	site_counts_drain(arcs->sites, NULL, NULL);
}

void arcs_free(struct arcs *arcs)
{
	arc_table_free(arcs->all);
	arc_table_free(arcs->hot);
	site_counts_free(arcs->sites);
}

void arcs_restart(struct arcs *arcs)
{
	arc_table_restart(arcs->all);
	arc_table_restart(arcs->hot);
	site_counts_drain(arcs->sites, NULL, NULL);
}
