#include "tool/figures/tail_calls.h"

#include <string.h>

#include "tool/figures/suspects.h"
#include "tool/model/naming.h"

/* Beyond this many functions behind one call site, no chain of jumps is looked for. */
enum { WIDEST_SEARCH = 1024, LONGEST_CHAIN = 64 };

/* glibc rounds a caller's address down to a multiple of this. */
enum { GLIBC_CALLER_GRAIN = 16 };

struct search {
	struct profile *profile;
	struct call_sites all;
	struct index question_keys; /* pairs of a site and a function */
	LIST(uint32_t) answers;
};

/* The function that SITE's stub leads to, if the counts or a jump to CALLEE show which it is. */
static uint32_t see_through_plt(struct search *search, const struct call_site *site,
				uint32_t callee)
{
	struct profile *profile = search->profile;
	const char *stub = profile->functions.items[site->target].name;
	size_t length = strlen(stub) - strlen("@plt");
	uint32_t module = profile->functions.items[callee].module;

	for (uint32_t at = site->first_entry; at != NONE; at = AT(search->all.entries, at)->next) {
		uint32_t entered = AT(search->all.entries, at)->function;
		const char *name = profile->functions.items[entered].name;

		if (strlen(name) == length && strncmp(name, stub, length) == 0)
			return entered;
	}

	/* The name alone is not enough: it may be an ifunc's resolver, or another version. */
	const struct symbol *named = NULL;

	EACH(symbol, profile->modules.items[module].symbols)
		if (symbol->is_global && symbol->name && strncmp(symbol->name, stub, length) == 0 &&
		    strcspn(symbol->name, "@") == length)
			named = symbol;

	uint32_t target = named ? profile_function_at(profile, module, named->start) : NONE;

	return named && jumps_find(&search->all.jumps, target, callee) ? target : NONE;
}

/* In a chain of jumps, every link was entered from the same site.  NONE unless just one fits. */
static uint32_t only_link(struct search *search, const struct call_site *site, uint32_t callee,
			  const struct site_entry *as_often_as)
{
	uint32_t found = NONE;

	if (site->entry_count > WIDEST_SEARCH)
		return NONE;
	for (uint32_t at = site->first_entry; at != NONE; at = AT(search->all.entries, at)->next) {
		const struct site_entry *link = AT(search->all.entries, at);

		if (link->function == callee ||
		    (as_often_as && link->count != as_often_as->count) ||
		    !jumps_find(&search->all.jumps, link->function, callee))
			continue;
		if (found != NONE)
			return NONE;
		found = link->function;
	}
	return found;
}

/*
 * The only function that was counted jumping to CALLEE, among SITE's own and those that they were
 * counted jumping to; or NONE.
 */
static uint32_t only_counted_link(struct search *search, const struct call_site *site,
				  uint32_t callee)
{
	struct index reached = { 0 };
	uint32_t found = NONE, links = 0;

	if (search->all.counted_jumps.keys.count == 0 ||
	    call_sites_find_entry(&search->all, site, callee))
		return NONE;
	for (uint32_t at = site->first_entry; at != NONE; at = AT(search->all.entries, at)->next)
		index_add(&reached, AT(search->all.entries, at)->function, 0);
	for (size_t i = 0; i < reached.keys.count; i++) {
		uint32_t from = (uint32_t)AT(reached.keys, i)->a;
		const struct symbol *next;

		for (size_t j = 0; (next = jumps_target(&search->all.jumps, from, j)); j++) {
			uint32_t to = next->function;

			if (index_find(&search->all.counted_jumps, from, to) == NONE)
				continue;
			if (to != callee)
				index_add(&reached, to, 0);
			else if (links++ == 0)
				found = from;
		}
	}
	index_free(&reached);
	return links == 1 ? found : NONE;
}

static uint32_t search_for_jumper(struct search *search, const struct call_site *site,
				  uint32_t callee)
{
	uint32_t counted = only_counted_link(search, site, callee);

	if (counted != NONE)
		return counted;
	if (site->target == NONE) {
		const struct site_entry *entry = call_sites_find_entry(&search->all, site, callee);

		return entry ? only_link(search, site, callee, entry) : NONE;
	}

	uint32_t target =
		site->is_through_plt ? see_through_plt(search, site, callee) : site->target;

	if (target == NONE || target == callee)
		return NONE;

	uint32_t link = jumps_find(&search->all.jumps, target, callee)
				? NONE
				: only_link(search, site, callee, NULL);

	return link == NONE ? target : link;
}

/* The function that jumped to CALLEE, which has the return address of the site; or NONE. */
static uint32_t jumper_to(struct search *search, uint32_t position, uint32_t callee)
{
	const struct call_site *site = AT(search->all.sites, position);

	if (site->target == callee || (site->target == NONE && site->entry_count == 0) ||
	    search->profile->functions.items[callee].module == NO_MODULE)
		return NONE;

	return *AT_OR_PUSH(search->answers, index_add(&search->question_keys, position, callee),
			   search_for_jumper(search, site, callee));
}

/* Where JUMPER left for CALLEE; its start, if that was by way of a pointer or another function. */
static struct location place_of_jump(struct search *search, uint32_t jumper, uint32_t callee)
{
	const uint64_t *jump = jumps_find(&search->all.jumps, jumper, callee);
	const struct function *function = &search->profile->functions.items[jumper];

	return (struct location){ function->module, jumper, jump ? *jump : function->address };
}

static void credit_arcs(struct search *search)
{
	struct profile *profile = search->profile;
	uint32_t *sites = allocate(profile->arcs.count, sizeof *sites), *site = sites;

	EACH(arc, profile->arcs)
		*site++ = call_sites_add_arc(&search->all, arc);
	EACH(arc, profile->unselected_arcs)
		call_sites_add_arc(&search->all, arc);
	site = sites;
	EACH(arc, profile->arcs) {
		uint32_t jumper = jumper_to(search, *site++, arc->callee.function);

		/* After a merge, nothing tells glibc's rounded addresses from exact ones. */
		bool may_be_rounded =
			profile->is_plain && arc->caller.address % GLIBC_CALLER_GRAIN == 0;

		if (jumper != NONE && (!may_be_rounded || jumps_find(&search->all.jumps, jumper,
								     arc->callee.function)))
			arc->caller = place_of_jump(search, jumper, arc->callee.function);
	}
	free(sites);
}

/* Set CHAIN to the functions that are missing between FRAME and its caller, innermost first. */
static size_t missing_callers(struct search *search, const struct frame *frame,
			      struct location chain[LONGEST_CHAIN])
{
	if (frame->caller == NONE)
		return 0;

	uint32_t site =
		call_sites_at(&search->all, search->profile->frames.items[frame->caller].at);
	uint32_t callee = frame->at.function;
	size_t length = 0;

	for (uint32_t jumper; (jumper = jumper_to(search, site, callee)) != NONE; callee = jumper) {
		/* Functions that jump to each other in a circle have no first. */
		if (length == LONGEST_CHAIN)
			return 0;
		chain[length++] = place_of_jump(search, jumper, callee);
	}
	return length;
}

/* A caller must come before its callee, so each frame moves up by those inserted before it. */
static void insert_frames(struct search *search)
{
	struct profile *profile = search->profile;
	size_t old_count = profile->frames.count, count = 0;
	uint32_t *moved_to = allocate(old_count, sizeof *moved_to);
	struct location chain[LONGEST_CHAIN];

	for (size_t i = 0; i < old_count; i++) {
		count += missing_callers(search, &profile->frames.items[i], chain);
		moved_to[i] = (uint32_t)count++;
	}
	while (profile->frames.count < count)
		PUSH(profile->frames, (struct frame){ 0 });
	for (size_t i = old_count; count > old_count && i-- > 0;) {
		struct frame frame = profile->frames.items[i];
		size_t length = missing_callers(search, &frame, chain);
		uint32_t caller = frame.caller == NONE ? NONE : moved_to[frame.caller];

		while (length-- > 0) {
			profile->frames.items[moved_to[i] - 1 - length] =
				(struct frame){ chain[length], caller,
						.is_inherited = frame.is_inherited };
			caller = (uint32_t)(moved_to[i] - 1 - length);
		}
		frame.caller = caller;
		profile->frames.items[moved_to[i]] = frame;
	}
	profile_renumber_frames(profile, moved_to);
	free(moved_to);
}

void tail_calls_credit(struct profile *profile)
{
	struct search search = { profile, .all = { profile, .jumps.profile = profile } };

	if (profile->has_vague_callers)
		return;
	credit_arcs(&search);
	suspects_find(&search.all);
	insert_frames(&search);
	call_sites_free(&search.all);
	index_free(&search.question_keys);
	free(search.answers.items);
}
