#include "tool/figures/tail_calls.h"

#include <string.h>

#include "tool/elf/machine.h"

/* Beyond this many functions behind one call site, no chain of jumps is looked for. */
enum { LONGEST_SEARCH = 64 };

/* glibc rounds a caller's address down to a multiple of this. */
enum { GLIBC_CALLER_GRAIN = 16 };

/* A function that the hook saw with some site's return address. */
struct entry {
	uint32_t function, next; /* the site's next entry, or NONE */
	uint64_t count;
};

struct site {
	uint32_t target; /* the function or PLT stub that it names, or NONE */
	uint32_t first_entry, entry_count;
	bool is_through_plt;
};

struct search {
	struct profile *profile;
	struct index site_addresses;
	LIST(struct site) sites;
	LIST(struct entry) entries;

	struct index scanned, jump_keys; /* functions; and pairs of a function and where it jumps */
	LIST(uint64_t) jumps;		 /* the jump's own address */

	struct index question_keys; /* pairs of a site and a function */
	LIST(uint32_t) answers;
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

static uint32_t site_at(struct search *search, struct location caller)
{
	uint32_t position = index_add(&search->site_addresses, caller.module, caller.address);

	if (position == search->sites.count) {
		const struct symbol *named = decode_call(search->profile, caller);
		struct site site = { NONE, NONE, 0, named && named->is_plt_stub };

		if (named)
			site.target =
				profile_function_at(search->profile, caller.module, named->start);
		PUSH(search->sites, site);
	}
	return position;
}

static struct entry *find_entry(const struct search *search, const struct site *site,
				uint32_t function)
{
	for (uint32_t at = site->first_entry; at != NONE; at = AT(search->entries, at)->next)
		if (AT(search->entries, at)->function == function)
			return AT(search->entries, at);
	return NULL;
}

static void add_entry(struct search *search, struct site *site, const struct arc *arc)
{
	if (site->entry_count > LONGEST_SEARCH)
		return;
	if (!find_entry(search, site, arc->callee.function)) {
		PUSH(search->entries, (struct entry){ arc->callee.function, site->first_entry, 0 });
		site->first_entry = (uint32_t)search->entries.count - 1;
		site->entry_count++;
	}
	find_entry(search, site, arc->callee.function)->count += arc->count;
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
		    target - function->address >= size &&
		    index_add(&search->jump_keys, position, target) == search->jumps.count)
			PUSH(search->jumps, function->address + at);
}

/* The address of the first jump in FROM to the start of TO, or NULL. */
static const uint64_t *find_jump(struct search *search, uint32_t from, uint32_t to)
{
	const struct function *functions = search->profile->functions.items;
	size_t scanned = search->scanned.keys.count;

	if (functions[from].module != functions[to].module)
		return NULL;
	if (index_add(&search->scanned, from, 0) == scanned)
		scan_for_jumps(search, from);

	uint32_t jump = index_find(&search->jump_keys, from, functions[to].address);

	return jump == NONE ? NULL : AT(search->jumps, jump);
}

/* The function that SITE's stub leads to, if the counts or a jump to CALLEE show which it is. */
static uint32_t see_through_plt(struct search *search, const struct site *site, uint32_t callee)
{
	struct profile *profile = search->profile;
	const char *stub = profile->functions.items[site->target].name;
	size_t length = strlen(stub) - strlen("@plt");
	uint32_t module = profile->functions.items[callee].module;

	for (uint32_t at = site->first_entry; at != NONE; at = AT(search->entries, at)->next) {
		uint32_t entered = AT(search->entries, at)->function;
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

	return named && find_jump(search, target, callee) ? target : NONE;
}

/* In a chain of jumps, every link was entered from the same site.  NONE unless just one fits. */
static uint32_t only_link(struct search *search, const struct site *site, uint32_t callee,
			  const struct entry *as_often_as)
{
	uint32_t found = NONE;

	if (site->entry_count > LONGEST_SEARCH)
		return NONE;
	for (uint32_t at = site->first_entry; at != NONE; at = AT(search->entries, at)->next) {
		const struct entry *link = AT(search->entries, at);

		if (link->function == callee ||
		    (as_often_as && link->count != as_often_as->count) ||
		    !find_jump(search, link->function, callee))
			continue;
		if (found != NONE)
			return NONE;
		found = link->function;
	}
	return found;
}

static uint32_t search_for_jumper(struct search *search, const struct site *site, uint32_t callee)
{
	if (site->target == NONE) {
		const struct entry *entry = find_entry(search, site, callee);

		return entry ? only_link(search, site, callee, entry) : NONE;
	}

	uint32_t target =
		site->is_through_plt ? see_through_plt(search, site, callee) : site->target;

	if (target == NONE || target == callee)
		return NONE;

	uint32_t link =
		find_jump(search, target, callee) ? NONE : only_link(search, site, callee, NULL);

	return link == NONE ? target : link;
}

/* The function that jumped to CALLEE, which has the return address of the site; or NONE. */
static uint32_t jumper_to(struct search *search, uint32_t position, uint32_t callee)
{
	const struct site *site = AT(search->sites, position);

	if (site->target == callee || (site->target == NONE && site->entry_count < 2) ||
	    search->profile->functions.items[callee].module == NO_MODULE)
		return NONE;

	uint32_t question = index_add(&search->question_keys, position, callee);

	if (question == search->answers.count) {
		uint32_t answer = search_for_jumper(search, site, callee);

		PUSH(search->answers, answer);
	}
	return *AT(search->answers, question);
}

/* Where JUMPER left for CALLEE; its start, if that was by way of a pointer or another function. */
static struct location place_of_jump(struct search *search, uint32_t jumper, uint32_t callee)
{
	const uint64_t *jump = find_jump(search, jumper, callee);
	const struct function *function = &search->profile->functions.items[jumper];

	return (struct location){ function->module, jumper, jump ? *jump : function->address };
}

static void credit_arcs(struct search *search)
{
	struct profile *profile = search->profile;
	uint32_t *sites = allocate(profile->arcs.count, sizeof *sites), *site = sites;

	EACH(arc, profile->arcs) {
		*site = site_at(search, arc->caller);
		add_entry(search, AT(search->sites, *site), arc);
		site++;
	}
	site = sites;
	EACH(arc, profile->arcs) {
		uint32_t jumper = jumper_to(search, *site++, arc->callee.function);

		/* After a merge, nothing tells glibc's rounded addresses from exact ones. */
		bool may_be_rounded =
			profile->is_plain && arc->caller.address % GLIBC_CALLER_GRAIN == 0;

		if (jumper != NONE &&
		    (!may_be_rounded || find_jump(search, jumper, arc->callee.function)))
			arc->caller = place_of_jump(search, jumper, arc->callee.function);
	}
	free(sites);
}

/* Set CHAIN to the functions that are missing between FRAME and its caller, innermost first. */
static size_t missing_callers(struct search *search, const struct frame *frame,
			      struct location chain[LONGEST_SEARCH])
{
	if (frame->caller == NONE)
		return 0;

	uint32_t site = site_at(search, search->profile->frames.items[frame->caller].at);
	uint32_t callee = frame->at.function;
	size_t length = 0;

	for (uint32_t jumper; (jumper = jumper_to(search, site, callee)) != NONE; callee = jumper) {
		/* Functions that jump to each other in a circle have no first. */
		if (length == LONGEST_SEARCH)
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
	struct location chain[LONGEST_SEARCH];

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
				(struct frame){ chain[length], caller };
			caller = (uint32_t)(moved_to[i] - 1 - length);
		}
		profile->frames.items[moved_to[i]] = (struct frame){ frame.at, caller };
	}
	EACH(sample, profile->samples)
		sample->frame = moved_to[sample->frame];
	EACH(thread, profile->threads)
		EACH(event, thread->samples)
			event->value = moved_to[event->value];
	free(moved_to);
}

void tail_calls_credit(struct profile *profile)
{
	struct search search = { .profile = profile };

	if (profile->has_vague_callers)
		return;
	credit_arcs(&search);
	insert_frames(&search);
	free(search.sites.items);
	free(search.entries.items);
	free(search.jumps.items);
	free(search.answers.items);
	index_free(&search.site_addresses);
	index_free(&search.scanned);
	index_free(&search.jump_keys);
	index_free(&search.question_keys);
}
