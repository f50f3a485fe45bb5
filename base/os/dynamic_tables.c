#include "base/os/dynamic_tables.h"

/* The loader adds the bias to these entries, unless they are in read-only memory. */
struct dynamic_tables dynamic_tables_read(const struct link_map *map)
{
	struct dynamic_tables tables = { 0 };

	for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag; entry++) {
		uintptr_t value = entry->d_un.d_val;
		const void *address =
			(const void *)(value < map->l_addr ? value + map->l_addr : value);

		if (entry->d_tag == DT_SYMTAB)
			tables.symbols = address;
		else if (entry->d_tag == DT_VERSYM)
			tables.versions = address;
		else if (entry->d_tag == DT_GNU_HASH)
			tables.gnu_hash = address;
		else if (entry->d_tag == DT_STRTAB)
			tables.names = address;
		else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
			tables.relocations[entry->d_tag == DT_JMPREL] = address;
		else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
			tables.relocation_bytes[entry->d_tag == DT_PLTRELSZ] = value;
	}
	return tables;
}
