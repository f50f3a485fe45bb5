#include "features/patch/rebinding_shared.h"

#include "base/os/loader.h"
#include "base/os/sys.h"
#include "features/patch/text_writer.h"

int rebinding_store(uintptr_t address, uintptr_t word)
{
	struct text_writer writer = { 0 };

	text_writer_put(&writer, address, &word, sizeof word);
	return text_writer_finish(&writer);
}

int rebinding_apply(const struct link_map *map, uintptr_t (*choose)(const char *name))
{
	struct dynamic_tables tables = loader_read_tables(map);
	const ElfW(Rela) *relocation;
	int result = 0;

	for (size_t i = 0; (relocation = dynamic_relocation(&tables, i)); i++) {
		size_t symbol = ELF64_R_SYM(relocation->r_info);
		uintptr_t chosen =
			symbol ? choose(tables.names + tables.symbols[symbol].st_name) : 0;

		if (chosen && relocation->r_addend == 0 && result == 0)
			result = rebinding_store(map->l_addr + relocation->r_offset, chosen);
	}
	return result;
}
