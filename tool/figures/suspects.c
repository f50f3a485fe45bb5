#include "tool/figures/suspects.h"

#include "tool/model/naming.h"

/* False if FUNCTION's calls are counted, and none had SITE's return address. */
static bool may_be_entered(struct call_sites *all, const struct call_site *site, uint32_t function)
{
	return call_sites_find_entry(all, site, function) ||
	       index_find(&all->counted, function, 0) == NONE ||
	       exactness_of(all->profile, function) != CALLS_EXACT;
}

struct link {
	uint32_t from, next; /* another jump to the same function, or NONE */
};

/* The jumps that may have been made within a call from one site. */
struct chains {
	const struct call_site *site;
	struct index functions; /* those that the site entered come first */
	struct index targets;	/* the functions that are jumped to */
	LIST(uint32_t) latest;	/* by target: a jump to it */
	LIST(struct link) links;

	/* Those that may have led to any function: of a library, and of the executable. */
	struct index open[2];
	uint32_t open_lists[2];
};

static void add_link(struct chains *chains, uint32_t from, uint32_t to)
{
	uint32_t *latest = AT_OR_PUSH(chains->latest, index_add(&chains->targets, to, 0), NONE);

	PUSH(chains->links, (struct link){ from, *latest });
	*latest = (uint32_t)chains->links.count - 1;
}

/* Add to FOUND each function whose jumps lead to one of it, but for those in KNOWN. */
static void add_sources(const struct chains *chains, struct index *found, const struct index *known)
{
	for (size_t i = 0; i < found->keys.count; i++) {
		uint32_t target = index_find(&chains->targets, AT(found->keys, i)->a, 0);

		for (uint32_t at = target == NONE ? NONE : *AT(chains->latest, target); at != NONE;
		     at = AT(chains->links, at)->next)
			if (index_find(known, AT(chains->links, at)->from, 0) == NONE)
				index_add(found, AT(chains->links, at)->from, 0);
	}
}

/* List FOUND from its FIRST on, and then the list REST.  Returns what a frame knows that by. */
static uint32_t list_suspects(struct profile *profile, const struct index *found, size_t first,
			      uint32_t rest)
{
	uint32_t list = (uint32_t)profile->suspects.count + 1;

	for (size_t i = first; i < found->keys.count; i++)
		PUSH(profile->suspects, (struct suspect){ (uint32_t)AT(found->keys, i)->a, rest,
							  i + 1 == found->keys.count });
	return first < found->keys.count ? list : rest;
}

/* A function that the profile lacks was neither counted nor sampled, and is not followed. */
static void follow_jumps(struct call_sites *all, struct chains *chains)
{
	for (size_t i = 0; i < chains->functions.keys.count; i++) {
		uint32_t from = (uint32_t)AT(chains->functions.keys, i)->a;
		bool has_pointer = jumps_has_pointer(&all->jumps, from), has_stub = false;
		const struct symbol *next;

		for (size_t j = 0; (next = jumps_target(&all->jumps, from, j)); j++) {
			has_stub |= next->is_plt_stub;
			if (next->function == NONE ||
			    (!may_be_entered(all, chains->site, next->function) &&
			     index_find(&all->counted_jumps, from, next->function) == NONE))
				continue;
			add_link(chains, from, next->function);
			if (!next->is_plt_stub)
				index_add(&chains->functions, next->function, 0);
		}
		if (has_pointer || has_stub)
			index_add(&chains->open[false], from, 0);
		if (has_pointer || (has_stub && !module_of(all->profile, from)->is_executable))
			index_add(&chains->open[true], from, 0);
	}
	for (size_t i = 0; i < COUNT_OF(chains->open); i++) {
		add_sources(chains, &chains->open[i], &(struct index){ 0 });
		chains->open_lists[i] = list_suspects(all->profile, &chains->open[i], 0, 0);
	}
}

/* What may lie between the site and CALLEE.  Most of it is the same for all that site's callees. */
static uint32_t suspects_of(struct call_sites *all, const struct chains *chains, uint32_t callee)
{
	bool is_open = may_be_entered(all, chains->site, callee);
	bool is_in_executable = module_of(all->profile, callee)->is_executable;
	struct index found = { 0 }, none = { 0 };

	index_add(&found, callee, 0);
	add_sources(chains, &found, is_open ? &chains->open[is_in_executable] : &none);

	uint32_t list = list_suspects(all->profile, &found, 1,
				      is_open ? chains->open_lists[is_in_executable] : 0);

	index_free(&found);
	return list;
}

static void free_chains(struct chains *chains)
{
	index_free(&chains->functions);
	index_free(&chains->targets);
	index_free(&chains->open[false]);
	index_free(&chains->open[true]);
	free(chains->latest.items);
	free(chains->links.items);
}

void suspects_find(struct call_sites *all)
{
	struct profile *profile = all->profile;
	struct index calls = { 0 }; /* pairs of a site and a function */
	struct index sites = { 0 }; /* those of the stacks */

	EACH(frame, profile->frames)
		if (frame->caller != NONE)
			index_add(&calls,
				  call_sites_at(all, AT(profile->frames, frame->caller)->at),
				  frame->at.function);
	EACH(call, calls.keys)
		index_add(&sites, call->a, 0);

	struct chains *chains = allocate(sites.keys.count, sizeof *chains);
	uint32_t *lists = allocate(calls.keys.count, sizeof *lists);

	EACH(call, calls.keys)
		index_add(&chains[index_find(&sites, call->a, 0)].functions, call->b, 0);
	for (size_t i = 0; i < sites.keys.count; i++) {
		const struct call_site *site = AT(all->sites, AT(sites.keys, i)->a);

		chains[i].site = site;
		if (site->target != NONE)
			index_add(&chains[i].functions, site->target, 0);
		for (uint32_t at = site->first_entry; at != NONE; at = AT(all->entries, at)->next)
			index_add(&chains[i].functions, AT(all->entries, at)->function, 0);
		follow_jumps(all, &chains[i]);
	}
	EACH(call, calls.keys)
		lists[call - calls.keys.items] = suspects_of(
			all, &chains[index_find(&sites, call->a, 0)], (uint32_t)call->b);
	EACH(frame, profile->frames)
		if (frame->caller != NONE)
			frame->suspects = lists[index_find(
				&calls, call_sites_at(all, AT(profile->frames, frame->caller)->at),
				frame->at.function)];
	for (size_t i = 0; i < sites.keys.count; i++)
		free_chains(&chains[i]);
	free(chains);
	free(lists);
	index_free(&sites);
	index_free(&calls);
}
