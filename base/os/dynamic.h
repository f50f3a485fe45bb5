/* Reading a loaded object's dynamic section.  It must stay loaded meanwhile.  Signal-safe. */
#ifndef BASE_OS_DYNAMIC_H
#define BASE_OS_DYNAMIC_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* What the section leads to.  Each is NULL if the object has none. */
struct dynamic_tables {
	const ElfW(Sym) *symbols;
	const ElfW(Half) *versions;
	const char *names;
	const void *gnu_hash;
	const uint32_t *old_hash;
	const ElfW(Rela) *relocations[2];
	size_t relocation_bytes[2];
};

struct dynamic_tables loader_read_tables(const struct link_map *map);

/* The one at POSITION among both kinds, or NULL past the last. */
static inline const ElfW(Rela) *dynamic_relocation(const struct dynamic_tables *tables,
						   size_t position)
{
	const size_t first = tables->relocation_bytes[0] / sizeof(ElfW(Rela));

	if (position < first)
		return &tables->relocations[0][position];
	position -= first;
	return position < tables->relocation_bytes[1] / sizeof(ElfW(Rela))
		       ? &tables->relocations[1][position]
		       : NULL;
}

/*
 * MAP's own function NAME, or NULL.  It is the default version, unless the caller PREFERS_OLD and
 * there is another.  Unlike dlsym(), this neither locks nor allocates.
 */
void *dynamic_find_function(const struct link_map *map, const char *name, bool prefers_old);

#endif
