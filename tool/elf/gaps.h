/* Functions for code that has neither a symbol nor an unwind entry, such as stripped assembly. */
#ifndef TOOL_ELF_GAPS_H
#define TOOL_ELF_GAPS_H

#include "tool/elf/binary.h"

/* Add nameless symbols for the gaps between BINARY's SYMBOLS.  Returns whether any is long. */
bool gaps_fill(symbol_list *symbols, const struct binary *binary);

/*
 * Cut them at each aligned address that an instruction calls or takes, since a function probably
 * begins there.  This reads all the code.
 */
void gaps_cut_at_entries(symbol_list *symbols, const struct binary *binary);

static inline bool gaps_has(const struct symbol *symbol)
{
	return symbol && !symbol->name && symbol->lacks_unwind_entry;
}

typedef LIST(uint64_t) address_list;

/* Cut further, until no two of CALLEES share a gap.  They are counted addresses that lie in gaps.
 */
void gaps_part_callees(symbol_list *symbols, const struct binary *binary, address_list *callees);

#endif
