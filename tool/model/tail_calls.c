#include "tool/model/tail_calls.h"

#include <string.h>

#include "tool/elf/machine.h"

/* Beyond this many functions behind one call site, the first of the chain gets them all. */
enum { LONGEST_SEARCH = 64 };

/* glibc rounds a caller's address down to a multiple of this. */
enum { GLIBC_CALLER_GRAIN = 16 };

/* A call instruction, and the functions that were entered with its return address. */
struct site {
	uint32_t target; /* the function that it names, or NONE */
	bool is_through_plt;
	LIST(uint32_t) entered;
};

/* An arc that does not lead where its site does. */
struct suspect {
	struct arc *arc;
	uint32_t site;
};

struct search {
	struct profile *profile;
	struct index site_addresses, entered;
	LIST(struct site) sites;
	LIST(struct suspect) suspects;
	struct index scanned, jumps; /* functions; and pairs of a function and where it jumps */
};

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

static void examine(struct search *search, struct arc *arc)
{
	const struct symbol *named = decode_call(search->profile, arc->caller);
	uint32_t target =
		named ? profile_function_at(search->profile, arc->caller.module, named->start)
		      : NONE;

	/* The usual arc, to the function that the site names, is of no interest. */
	if (target == NONE || target == arc->callee.function)
		return;

	uint32_t site = index_add(&search->site_addresses, arc->caller.module, arc->caller.address);
	size_t known = search->entered.keys.count;

	if (site == search->sites.count)
		PUSH(search->sites,
		     (struct site){ .target = target, .is_through_plt = named->is_plt_stub });
	if (index_add(&search->entered, site, arc->callee.function) == known)
		PUSH(AT(search->sites, site)->entered, arc->callee.function);
	PUSH(search->suspects, (struct suspect){ arc, site });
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
	EACH(arc, profile->arcs)
		examine(&search, arc);
	EACH(site, search.sites)
		if (site->is_through_plt)
			see_through_plt(profile, site);
	EACH(suspect, search.suspects) {
		struct arc *arc = suspect->arc;
		const struct site *site = AT(search.sites, suspect->site);

		if (site->target == NONE || site->target == arc->callee.function)
			continue;

		uint32_t caller = true_caller(&search, site, arc->callee.function);

		/* After a merge, nothing tells glibc's arcs from exact ones; so a jump must be
		 * seen. */
		if (profile->is_plain && arc->caller.address % GLIBC_CALLER_GRAIN == 0 &&
		    !jumps_to(&search, caller, arc->callee.function))
			continue;
		arc->caller = (struct location){ profile->functions.items[caller].module, caller,
						 profile->functions.items[caller].address };
	}
	EACH(site, search.sites)
		free(site->entered.items);
	free(search.sites.items);
	free(search.suspects.items);
	index_free(&search.site_addresses);
	index_free(&search.entered);
	index_free(&search.scanned);
	index_free(&search.jumps);
}
