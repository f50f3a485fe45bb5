#include "tool/load/load_imports.h"

#include "tool/model/input.h"

const char *imports_add_item(struct loader *loader, const struct detail_item *item)
{
	struct profile *profile = loader->profile;
	const bool is_lower_bound = item->numbers[IMPORT_IS_LOWER_BOUND] != 0;
	const bool is_bound = item->numbers[IMPORT_TARGET_MODULE] != 0;
	struct location callee, target;

	if (!loader_read_location(loader, &item->numbers[IMPORT_MODULE], &callee) ||
	    !loader_read_location(loader,
				  &item->numbers[is_bound ? IMPORT_TARGET_MODULE : IMPORT_MODULE],
				  &target))
		return "an import names a module that is not there" CORRUPT;

	char *name = input_string(item, IMPORT_NAME);
	uint32_t import = index_add_string(&profile->import_names, is_lower_bound, name);
	uint32_t key = index_add(&loader->import_keys, callee.module, callee.address);

	if (import == profile->imports.count)
		PUSH(profile->imports,
		     (struct import){ .name = pool_add(&profile->saved.strings, name),
				      .is_lower_bound = is_lower_bound });
	AT(profile->imports, import)->is_taken |= item->numbers[IMPORT_IS_TAKEN] != 0;
	free(name);

	/* A library that has been loaded twice may have been bound only once. */
	struct arc *known = AT_OR_PUSH(loader->import_arcs, key, (struct arc){ 0 });

	if (is_bound || !known->import)
		*known = (struct arc){ .callee = target, .import = import + 1 };
	return NULL;
}

void imports_follow(const struct loader *loader, struct arc *arc)
{
	uint32_t key = index_find(&loader->import_keys, arc->callee.module, arc->callee.address);

	if (key == NONE)
		return;
	arc->callee = AT(loader->import_arcs, key)->callee;
	arc->import = AT(loader->import_arcs, key)->import;
}

static bool is_unbound(const struct loader *loader, const struct arc *arc)
{
	return index_find(&loader->import_keys, arc->callee.module, arc->callee.address) != NONE;
}

void imports_end_file(struct loader *loader, size_t first)
{
	struct profile *profile = loader->profile;
	bool *counts_itself = allocate(profile->modules.count, sizeof *counts_itself);
	struct index counted_sites = { 0 }; /* whose calls another file has counted */
	size_t kept = first;

	for (size_t i = first; i < profile->arcs.count; i++) {
		const struct arc *arc = AT(profile->arcs, i);

		counts_itself[arc->callee.module] |= !arc->import;
		if (!arc->import && arc->caller.module != arc->callee.module)
			index_add(&counted_sites, arc->caller.module, arc->caller.address);
	}
	for (size_t i = first; i < profile->arcs.count; i++) {
		const struct arc *arc = AT(profile->arcs, i);

		if (!arc->import ||
		    (is_unbound(loader, arc) ? index_find(&counted_sites, arc->caller.module,
							  arc->caller.address) == NONE
					     : !counts_itself[arc->callee.module]))
			*AT(profile->arcs, kept++) = *arc;
	}
	profile->arcs.count = kept;
	free(counts_itself);
	index_free(&counted_sites);
	index_free(&loader->import_keys);
	free(loader->import_arcs.items);
}
