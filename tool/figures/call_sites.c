#include "tool/figures/call_sites.h"

#include "tool/elf/machine.h"
#include "tool/model/naming.h"

/* The function that the call instruction at CALLER names, or NULL if it names none. */
static const struct symbol *decode_call(struct profile *profile, struct location caller)
{
	struct module *module = profile_open_module(profile, caller.module);
	uint64_t return_address = caller.address + 1, target;
	const uint8_t *code = binary_bytes(&module->binary, return_address - LONGEST_DIRECT_CALL,
					   LONGEST_DIRECT_CALL);

	if (!code ||
	    !machine_call_target(module->binary.header.e_machine, code, return_address, &target))
		return NULL;

	const struct symbol *symbol = symbols_find(&module->symbols, target);

	return symbol && symbol->start == target ? symbol : NULL;
}

uint32_t call_sites_at(struct call_sites *all, struct location caller)
{
	uint32_t position = index_add(&all->addresses, caller.module, caller.address);

	if (position == all->sites.count) {
		const struct symbol *named = decode_call(all->profile, caller);
		struct call_site site = { NONE, NONE, 0, named && named->is_plt_stub };

		if (named)
			site.target =
				profile_function_at(all->profile, caller.module, named->start);
		PUSH(all->sites, site);
	}
	return position;
}

struct site_entry *call_sites_find_entry(const struct call_sites *all, const struct call_site *site,
					 uint32_t function)
{
	uint32_t at = index_find(&all->entry_keys, (uint64_t)(site - all->sites.items), function);

	return at == NONE ? NULL : AT(all->entries, at);
}

static void add_entry(struct call_sites *all, uint32_t position, uint32_t function, uint64_t count)
{
	struct call_site *site = AT(all->sites, position);
	uint32_t at = index_add(&all->entry_keys, position, function);

	if (at == all->entries.count) {
		PUSH(all->entries, (struct site_entry){ function, site->first_entry, 0 });
		site->first_entry = at;
		site->entry_count++;
	}
	AT(all->entries, at)->count += count;
}

uint32_t call_sites_add_arc(struct call_sites *all, const struct arc *arc)
{
	uint32_t site = call_sites_at(all, arc->caller);

	add_entry(all, site, arc->callee.function, arc->count);
	index_add(&all->counted, arc->callee.function, 0);
	if (AT(all->profile->modules, arc->caller.module)->coverage.is_asked &&
	    AT(all->sites, site)->target == NONE &&
	    jumps_find(&all->jumps, arc->caller.function, arc->callee.function))
		index_add(&all->counted_jumps, arc->caller.function, arc->callee.function);
	return site;
}

void call_sites_free(struct call_sites *all)
{
	free(all->sites.items);
	free(all->entries.items);
	jumps_free(&all->jumps);
	index_free(&all->addresses);
	index_free(&all->entry_keys);
	index_free(&all->counted);
	index_free(&all->counted_jumps);
}
