#include "tool/waits/objects.h"

#include <string.h>

#include "tool/elf/demangle.h"

#define CRITICAL_PREFIX ".gomp_critical_user_"

enum node_kind { BY_CALL, BY_LINE, BY_ADDRESS, BY_PAIR, BY_SET };

/* Sets of whatever shows objects to be the same.  Those of two scopes are never joined. */
struct sets {
	struct index scopes, keys, nodes;
	LIST(uint32_t) parents;
};

const char *wait_kind_name(enum wait_type kind)
{
	static const char *const names[WAIT_KINDS] = {
		"mutex",       "rwlock",	 "condition",	 "semaphore",
		"barrier",     "join",		 "futex",	 "OpenMP critical",
		"OpenMP lock", "OpenMP barrier", "OpenMP tasks", "OpenMP ordered",
	};

	return names[kind];
}

static uint32_t root_of(struct sets *sets, uint32_t node)
{
	uint32_t *parents = AT(sets->parents, 0);

	while (parents[node] != node)
		node = parents[node] = parents[parents[node]];
	return node;
}

static uint32_t node_for(struct sets *sets, uint32_t scope, enum node_kind kind, uint64_t a,
			 uint64_t b)
{
	uint32_t node =
		index_add(&sets->nodes, (uint64_t)scope << 3 | kind, index_add(&sets->keys, a, b));

	AT_OR_PUSH(sets->parents, node, node);
	return node;
}

static void join(struct sets *sets, uint32_t one, uint32_t other)
{
	*AT(sets->parents, root_of(sets, one)) = root_of(sets, other);
}

/* The standard library's own variables stand for many objects of the program's. */
static char *name_of(struct profile *profile, const struct wait_site *site, uint64_t *start)
{
	const struct symbol *variable = module_find_variable(profile, site->module, site->address);
	const size_t prefix = strlen(CRITICAL_PREFIX);

	if (!variable || !variable->name)
		return NULL;

	bool is_critical = strncmp(variable->name, CRITICAL_PREFIX, prefix) == 0;
	char *symbol = copy_string(variable->name, strcspn(variable->name, "@"));
	char *suffix = *symbol ? strrchr(symbol + 1, '.') : NULL;

	/* Compilers number a function's static variables. */
	if (suffix && (is_critical || !suffix[1 + strspn(suffix + 1, "0123456789")]))
		*suffix = '\0';

	char *name = is_critical ? format_string("%s", symbol + prefix)
				 : demangle(symbol, FORM_BRIEF, false);

	free(symbol);
	*start = variable->start;
	if (*name && strncmp(name, "std::", strlen("std::")) != 0)
		return name;
	free(name);
	return NULL;
}

static uint32_t call_node(struct sets *sets, uint32_t scope, const struct wait_place *place)
{
	return node_for(sets, scope, BY_CALL, place->users_call.module, place->users_call.address);
}

struct known_site {
	uint32_t scope, node;
	char *name;
	uint64_t start;
	bool is_lock;
};

static bool is_lock(const struct wait_site *site, const struct wait_place *place, const char *name)
{
	/* That variable's conditions make up CPython's global lock. */
	if (site->kind == WAIT_CONDITION)
		return name && strcmp(name, "_PyRuntime") == 0;
	return place->is_in_lock && (site->kind == WAIT_FUTEX || site->is_taken);
}

static struct known_site add_site(struct sets *sets, struct wait_places *places,
				  const struct wait_site *site)
{
	struct wait_place place = wait_place_of(places, site->frame, false);
	struct known_site known = { 0 };

	known.name = name_of(places->code.profile, site, &known.start);
	known.is_lock = is_lock(site, &place, known.name);
	/* One call can wait for a lock or for work: in a Rust channel, or anywhere in Python. */
	known.scope = index_add(&sets->scopes, (uint64_t)site->module << 8 | site->kind,
				known.name ? known.start : known.start << 1 | known.is_lock);
	known.node = call_node(sets, known.scope, &place);
	if (place.users_line.number)
		join(sets, known.node,
		     node_for(sets, known.scope, BY_LINE, place.user,
			      (uint64_t)place.users_line.number));
	if (site->module != NO_MODULE ? known.name || !known.start || site->kind != WAIT_FUTEX
				      : site->kind == WAIT_OPENMP_CRITICAL)
		join(sets, known.node, node_for(sets, known.scope, BY_ADDRESS, site->address, 0));
	/* A Rust thread parks on one futex, whichever channel it waits for. */
	if (site->set && site->module == NO_MODULE && (site->kind != WAIT_FUTEX || known.is_lock))
		join(sets, known.node, node_for(sets, known.scope, BY_SET, site->set, 0));
	return known;
}

static void add_blame(struct sets *sets, struct wait_places *places, const struct wait_blame *blame,
		      const struct known_site *known)
{
	const struct wait_site *site = AT(places->code.profile->waits.sites, blame->site);

	if (blame->holder == NONE || site->kind == WAIT_JOIN)
		return;

	struct wait_place waiter = wait_place_of(places, site->frame, false);
	struct wait_place holder = wait_place_of(places, blame->holder, false);
	uint32_t reverse = index_find(&sets->nodes, (uint64_t)known->scope << 3 | BY_PAIR,
				      index_find(&sets->keys, holder.user, waiter.user));

	join(sets, known->node, call_node(sets, known->scope, &holder));
	if (waiter.user == holder.user || (site->kind != WAIT_MUTEX && site->kind != WAIT_RWLOCK))
		return;
	if (reverse != NONE)
		join(sets, known->node, reverse);

	size_t before = sets->parents.count;
	uint32_t pair = node_for(sets, known->scope, BY_PAIR, waiter.user, holder.user);

	if (pair == before)
		join(sets, pair, known->node);
}

static struct wait_object describe(struct wait_places *places, const struct wait_site *site,
				   const struct known_site *known)
{
	if (known->name)
		return (struct wait_object){ site->kind, format_string("%s", known->name),
					     true,	 false,
					     false,	 site->address - known->start };

	struct wait_place place = wait_place_of(places, site->frame, false);
	char *words = wait_place_words(places->code.profile, &place);
	char *name = format_string("%s in %s", wait_kind_name(site->kind), words);

	free(words);
	return (struct wait_object){ .kind = site->kind, .name = name };
}

struct wait_objects wait_objects_find(struct wait_places *places)
{
	const struct wait_records *waits = &places->code.profile->waits;
	struct wait_objects objects = { .of_site = allocate(waits->sites.count, sizeof(uint32_t)) };
	struct known_site *known = allocate(waits->sites.count, sizeof *known);
	struct sets sets = { 0 };
	struct index roots = { 0 };

	for (size_t i = 0; i < waits->sites.count; i++)
		known[i] = add_site(&sets, places, AT(waits->sites, i));
	EACH(blame, waits->blames)
		add_blame(&sets, places, blame, &known[blame->site]);
	for (size_t i = 0; i < waits->sites.count; i++) {
		const struct wait_site *site = AT(waits->sites, i);

		objects.of_site[i] = index_add(&roots, root_of(&sets, known[i].node), 0);

		struct wait_object *object = AT_OR_PUSH(objects.all, objects.of_site[i],
							describe(places, site, &known[i]));

		object->is_lock |= known[i].is_lock;
		object->is_many |=
			known[i].name && site->address - known[i].start != object->offset;
		free(known[i].name);
	}
	free(known);
	free(sets.parents.items);
	index_free(&sets.scopes);
	index_free(&sets.keys);
	index_free(&sets.nodes);
	index_free(&roots);
	return objects;
}

void wait_objects_free(struct wait_objects *objects)
{
	EACH(object, objects->all)
		free(object->name);
	free(objects->all.items);
	free(objects->of_site);
}
