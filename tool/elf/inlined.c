#include "tool/elf/inlined.h"

#include <dwarf.h>

#include "tool/elf/unit.h"

struct search {
	struct index seen;
	symbol_list symbols;
};

static void visit(struct search *search, Dwarf_Die *parent, unsigned depth)
{
	Dwarf_Die entry;

	if (depth > SOURCE_DEEPEST || dwarf_child(parent, &entry) != 0)
		return;
	do {
		const int tag = dwarf_tag(&entry);
		const bool is_copy = tag == DW_TAG_inlined_subroutine;
		const char *name = is_copy ? unit_text_of(&entry, DW_AT_linkage_name) : NULL;

		if (is_copy && !name)
			name = unit_text_of(&entry, DW_AT_name);
		/* The wrappers of _FORTIFY_SOURCE have the names of the functions that they call.
		 */
		if (name && !dwarf_hasattr_integrate(&entry, DW_AT_artificial) &&
		    index_add_string(&search->seen, 0, name) == search->symbols.count)
			PUSH(search->symbols, (struct symbol){ .name = name });
		/* Types are most of the entries, and their methods' code is described elsewhere. */
		if (is_copy || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
		    tag == DW_TAG_namespace || tag == DW_TAG_module)
			visit(search, &entry, depth + 1);
	} while (dwarf_siblingof(&entry, &entry) == 0);
}

symbol_list inlined_symbols(struct binary *binary)
{
	struct search search = { 0 };

	EACH(unit, binary_lines(binary)->units) {
		/* With -gsplit-dwarf, that finds the file which has the entries. */
		if (!dwarf_haschildren(&unit->tree))
			unit_read(&binary->source, unit);
		visit(&search, &unit->tree, 0);
	}
	index_free(&search.seen);
	return search.symbols;
}
