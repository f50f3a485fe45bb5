#include "tool/tail_calls.h"

#include <string.h>

#include "tool/machine.h"

/* Beyond this many functions behind one call site, the first of the chain gets them all. */
enum { LONGEST_SEARCH = 64 };

/* A call instruction, and the functions that were entered with its return address. */
struct site {
	uint32_t target; /* the function that it names, or NONE */
	bool is_through_plt;
	LIST(uint32_t) entered;
};

struct search {
	struct profile *profile;
	struct index site_addresses, entered;
	LIST(struct site) sites;
	struct index scanned, jumps; /* functions; and pairs of a function and where it jumps */
};

static struct site decode_site(struct profile *profile, struct location caller)
{
	struct module *module = profile_open_module(profile, caller.module);
	uint64_t return_address = caller.address + 1, target;
	const uint8_t *code = binary_bytes(&module->binary, return_address - LONGEST_DIRECT_CALL,
					   LONGEST_DIRECT_CALL);

	if (code &&
	    machine_call_target(module->binary.header.e_machine, code, return_address, &target)) {
		const struct symbol *symbol = symbols_find(&module->symbols, target);

		if (symbol && symbol->start == target)
			return (struct site){ .target = profile_function_at(profile, caller.module,
									    target),
					      .is_through_plt = symbol->is_plt_stub };
	}
	return (struct site){ .target = NONE };
}

static struct site *site_of(struct search *search, struct location caller)
{
	uint32_t position = index_add(&search->site_addresses, caller.module, caller.address);

	if (position == search->sites.count)
		PUSH(search->sites, decode_site(search->profile, caller));
	return &search->sites.items[position];
}

/* A stub leads to whichever of the entered functions has its name. */
static void see_through_plt(const struct profile *profile, struct site *site)
{
	const char *stub = profile->functions.items[site->target].name;
	size_t length = strlen(stub) - strlen("@plt");

	site->target = NONE;
	EACH(function, site->entered) {
		const char *name = profile->functions.items[*function].name;

		if (strlen(name) == length && strncmp(name, stub, length) == 0)
			site->target = *function;
	}
}

static void scan_for_jumps(struct search *search, uint32_t position)
{
	const struct function *function = &search->profile->functions.items[position];
	const struct module *module = module_of(search->profile, position);
	const struct symbol *symbol = symbols_find(&module->symbols, function->address);
	size_t size = symbol ? symbol->end - symbol->start : 0;
	const uint8_t *code = binary_bytes(&module->binary, function->address, size);
	uint64_t target;

	/* Every byte is tried as an instruction; a false one rarely names a function's start. */
	for (size_t at = 0; code && at < size; at++)
		if (machine_jump_target(module->binary.header.e_machine, code + at, size - at,
					function->address + at, &target) &&
		    target - function->address >= size)
			index_add(&search->jumps, position, target);
}

static bool jumps_to(struct search *search, uint32_t from, uint32_t to)
{
	const struct function *functions = search->profile->functions.items;
	size_t scanned = search->scanned.keys.count;

	if (index_add(&search->scanned, from, 0) == scanned)
		scan_for_jumps(search, from);
	return functions[from].module == functions[to].module &&
	       index_find(&search->jumps, from, functions[to].address) != NONE;
}

/* In a chain of jumps, every link was entered from the same site. */
static uint32_t true_caller(struct search *search, const struct site *site, uint32_t callee)
{
	uint32_t found = site->target;
	size_t candidates = 0;

	if (site->entered.count > LONGEST_SEARCH || jumps_to(search, site->target, callee))
		return site->target;
	EACH(link, site->entered) {
		if (*link != callee && jumps_to(search, *link, callee)) {
			found = *link;
			candidates++;
		}
	}
	return candidates == 1 ? found : site->target;
}

void tail_calls_credit(struct profile *profile)
{
	struct search search = { .profile = profile };

	if (profile->has_vague_callers)
		return;

	uint32_t *site_numbers = allocate(profile->arcs.count, sizeof *site_numbers);

	EACH(arc, profile->arcs) {
		struct site *site = site_of(&search, arc->caller);
		uint32_t number = (uint32_t)(site - search.sites.items);
		size_t known = search.entered.keys.count;

		site_numbers[arc - profile->arcs.items] = number;
		/* The usual arc, to the function that the site names, is of no interest. */
		if (site->target != NONE && site->target != arc->callee.function &&
		    index_add(&search.entered, number, arc->callee.function) == known)
			PUSH(site->entered, arc->callee.function);
	}
	EACH(site, search.sites)
		if (site->is_through_plt)
			see_through_plt(profile, site);
	for (size_t i = 0; i < profile->arcs.count && search.sites.items; i++) {
		struct arc *arc = &profile->arcs.items[i];
		const struct site *site = &search.sites.items[site_numbers[i]];

		if (site->target == NONE || site->target == arc->callee.function)
			continue;

		uint32_t caller = true_caller(&search, site, arc->callee.function);

		arc->caller = (struct location){ profile->functions.items[caller].module, caller,
						 profile->functions.items[caller].address };
	}
	EACH(site, search.sites)
		free(site->entered.items);
	free(search.sites.items);
	free(site_numbers);
	index_free(&search.site_addresses);
	index_free(&search.entered);
	index_free(&search.scanned);
	index_free(&search.jumps);
}
