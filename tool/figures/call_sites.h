/* What the code and the counts say of each call site, for finding tail calls. */
#ifndef TOOL_FIGURES_CALL_SITES_H
#define TOOL_FIGURES_CALL_SITES_H

#include "tool/figures/jumps.h"

/* A function that the hook saw with some site's return address. */
struct site_entry {
	uint32_t function, next; /* the site's next entry, or NONE */
	uint64_t count;
};

struct call_site {
	uint32_t target; /* the function or PLT stub that it names, or NONE */
	uint32_t first_entry, entry_count;
	bool is_through_plt;
};

struct call_sites {
	struct profile *profile;
	struct index addresses, entry_keys;
	LIST(struct call_site) sites;
	LIST(struct site_entry) entries;

	struct jumps jumps;
	struct index counted;	    /* functions that have calls */
	struct index counted_jumps; /* pairs of functions: --count makes arcs of direct jumps */
};

/* Both return the position of the site, which is added if it is new. */
uint32_t call_sites_at(struct call_sites *all, struct location caller);
uint32_t call_sites_add_arc(struct call_sites *all, const struct arc *arc);

/* NULL if no call of FUNCTION had SITE's return address. */
struct site_entry *call_sites_find_entry(const struct call_sites *all, const struct call_site *site,
					 uint32_t function);

void call_sites_free(struct call_sites *all);

#endif
