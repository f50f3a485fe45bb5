/* The tables that a loaded object's dynamic section leads to. */
#ifndef BASE_OS_DYNAMIC_TABLES_H
#define BASE_OS_DYNAMIC_TABLES_H

#include <link.h>
#include <stddef.h>

/* Each is NULL if the object has none. */
struct dynamic_tables {
	const ElfW(Sym) *symbols;
	const ElfW(Half) *versions;
	const char *names;
	const void *gnu_hash;
	const ElfW(Rela) *relocations[2];
	size_t relocation_bytes[2];
};

/* The object must stay loaded meanwhile. */
struct dynamic_tables dynamic_tables_read(const struct link_map *map);

#endif
