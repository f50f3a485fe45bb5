/* Which function each address of a binary is in. */
#ifndef TOOL_ELF_SYMBOLS_H
#define TOOL_ELF_SYMBOLS_H

#include "tool/elf/binary.h"

struct symbol {
	uint64_t start, end;
	const char *name; /* as in the file; NULL if only the unwind tables know of it */
	bool is_plt_stub; /* for the function of that name */
	bool is_global, is_sized;
	uint32_t function; /* for the caller's use; starts as NONE */
};

/* In order of address, with one name for each. */
typedef LIST(struct symbol) symbol_list;

symbol_list symbols_read(const struct binary *binary);

/* The symbol that holds ADDRESS, or NULL.  Never just the nearest. */
struct symbol *symbols_find(const symbol_list *symbols, uint64_t address);

/* SYMBOL's name as people know it, allocated.  MODULE names stripped code. */
char *symbols_readable_name(const struct symbol *symbol, const char *module);

#endif
