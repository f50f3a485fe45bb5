#include "tool/model/imports.h"

#include <string.h>

#include "tool/elf/demangle.h"

struct use {
	uint32_t function;
	const char *name;
};

/* Of one function's names, that which a programmer would have typed comes first. */
static int compare_uses(const void *left_item, const void *right_item)
{
	const struct use *left = left_item, *right = right_item;
	int order = ORDER(left->function, right->function);

	order = order ? order : ORDER(strspn(left->name, "_"), strspn(right->name, "_"));
	order = order ? order : ORDER(strlen(left->name), strlen(right->name));
	return order ? order : strcmp(left->name, right->name);
}

static void replace(char **name, const char *symbol, enum name_form form)
{
	free(*name);
	*name = demangle(symbol, form, false);
}

/* Headers turn some calls into those of an alias, as they did getc into _IO_getc. */
static bool is_better_name(const struct function *function, const char *name)
{
	return !function->symbol || strspn(name, "_") <= strspn(function->symbol, "_");
}

static void add_other(struct function *function, const char *name)
{
	char *brief = demangle(name, FORM_BRIEF, false);
	bool is_known = strcmp(brief, function->brief) == 0;

	EACH(other, function->others)
		is_known |= strcmp(brief, *other) == 0;
	if (is_known)
		free(brief);
	else
		PUSH(function->others, brief);
}

static void rename_function(struct function *function, const char *name)
{
	replace(&function->name, name, FORM_STABLE);
	replace(&function->full, name, FORM_FULL);
	replace(&function->brief, name, FORM_BRIEF);
	KEEP(other, function->others,
	     strcmp(*other, function->brief) != 0 || (free(*other), false));
}

static void note_use(struct index *pairs, const struct arc *arc)
{
	if (arc->import)
		index_add(pairs, arc->callee.function, arc->import - 1);
}

/* An IFUNC leads to such as __memmove_avx_unaligned, which stripped has no name at all. */
void imports_name_functions(struct profile *profile)
{
	struct index pairs = { 0 };
	LIST(struct use) uses = { 0 };

	EACH(arc, profile->arcs)
		note_use(&pairs, arc);
	EACH(arc, profile->unselected_arcs)
		note_use(&pairs, arc);
	EACH(pair, pairs.keys)
		PUSH(uses, (struct use){ (uint32_t)pair->a, AT(profile->imports, pair->b)->name });
	SORT(uses, compare_uses);
	EACH(use, uses) {
		struct function *function = AT(profile->functions, use->function);
		const bool is_first = use == uses.items || use[-1].function != use->function;

		function->is_imported = true;
		if (strstr(function->name, "@plt"))
			continue;
		if (is_first && is_better_name(function, use->name))
			rename_function(function, use->name);
		add_other(function, use->name);
	}
	free(uses.items);
	index_free(&pairs);
}

bool imports_are_counted(const struct profile *profile)
{
	return profile->imports.count > 0;
}

void imports_drop(struct profile *profile)
{
	KEEP(arc, profile->arcs, !arc->import);
	KEEP(arc, profile->unselected_arcs, !arc->import);
}
