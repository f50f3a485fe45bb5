#include "base/os/dynamic.h"

#include <string.h>

static uintptr_t distance(uintptr_t from, uintptr_t to)
{
	return from < to ? to - from : from - to;
}

/*
 * The loader adds the bias to an entry, unless that is in read-only memory.  The bias can wrap
 * around, as that of gVisor's vDSO does, so the reading that is nearer to the entries holds.
 */
static const void *address_in(const struct link_map *map, uintptr_t value)
{
	const uintptr_t entries = (uintptr_t)map->l_ld, biased = value + map->l_addr;

	return (const void *)(distance(biased, entries) < distance(value, entries) ? biased
										   : value);
}

struct dynamic_tables loader_read_tables(const struct link_map *map)
{
	struct dynamic_tables tables = { 0 };

	for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag; entry++) {
		uintptr_t value = entry->d_un.d_val;
		const void *address = address_in(map, value);

		if (entry->d_tag == DT_SYMTAB)
			tables.symbols = address;
		else if (entry->d_tag == DT_VERSYM)
			tables.versions = address;
		else if (entry->d_tag == DT_GNU_HASH)
			tables.gnu_hash = address;
		else if (entry->d_tag == DT_HASH)
			tables.old_hash = address;
		else if (entry->d_tag == DT_STRTAB)
			tables.names = address;
		else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
			tables.relocations[entry->d_tag == DT_JMPREL] = address;
		else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
			tables.relocation_bytes[entry->d_tag == DT_PLTRELSZ] = value;
	}
	return tables;
}

/* The start of a DT_GNU_HASH table.  The filter, the buckets and the chains follow. */
struct gnu_hash {
	uint32_t bucket_count, first_symbol, filter_words, filter_shift;
};

/* The symbols from *FIRST up to the result may have NAME. */
static uint32_t find_candidates(const struct dynamic_tables *tables, const char *name,
				uint32_t *first)
{
	enum { ENDS_CHAIN = 1 };
	const struct gnu_hash *table = tables->gnu_hash;
	uint32_t hash = 5381;

	*first = 0;
	if (!table || !table->bucket_count)
		return tables->old_hash ? tables->old_hash[1] : 0;
	for (; *name; name++)
		hash = hash * 33 + (uint8_t)*name;

	const uint32_t *buckets =
		(const uint32_t *)((const uint64_t *)(table + 1) + table->filter_words);
	const uint32_t *chains = buckets + table->bucket_count;
	uint32_t last = *first = buckets[hash % table->bucket_count];

	while (last && !(chains[last - table->first_symbol] & ENDS_CHAIN))
		last++;
	return last ? last + 1 : 0;
}

void *dynamic_find_function(const struct link_map *map, const char *name, bool prefers_old)
{
	enum { NOT_THE_DEFAULT = 0x8000 };
	struct dynamic_tables tables = loader_read_tables(map);
	void *found = NULL;

	if (!tables.symbols || !tables.names)
		return NULL;
	for (uint32_t i, end = find_candidates(&tables, name, &i); i < end; i++) {
		const ElfW(Sym) *symbol = &tables.symbols[i];
		bool is_old = tables.versions && tables.versions[i] & NOT_THE_DEFAULT;

		if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    (is_old ? prefers_old : !found) &&
		    strcmp(tables.names + symbol->st_name, name) == 0)
			found = (void *)(map->l_addr + symbol->st_value);
	}
	return found;
}
