/* Which function each address of a binary is in. */
#ifndef TOOL_ELF_SYMBOLS_H
#define TOOL_ELF_SYMBOLS_H

#include "tool/elf/binary.h"

/*
 * In order of address, with one for each.  Their strings last as long as BINARY.  Several binaries
 * may be read at once, so nothing is demangled.
 */
symbol_list symbols_read(struct binary *binary);

/* The symbol that holds ADDRESS, or NULL.  Never just the nearest. */
struct symbol *symbols_find(const symbol_list *symbols, uint64_t address);

/* SYMBOL's name as people know it, allocated.  MODULE names stripped code. */
char *symbols_readable_name(const struct symbol *symbol, const char *module);

/* The symbols of the other functions that have SYMBOL's code. */
string_list symbols_folded_into(const struct symbol *symbol);

#endif
