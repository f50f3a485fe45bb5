#include "tool/elf/variables.h"

#include "tool/elf/section_walk.h"

static void add_variables(symbol_list *variables, Elf *elf)
{
	GElf_Sym entry;

	EACH_SECTION(at, elf) {
		bool is_table = at.header.sh_type == SHT_SYMTAB || at.header.sh_type == SHT_DYNSYM;
		Elf_Data *data = is_table ? elf_getdata(at.section, NULL) : NULL;

		for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
			const char *name = elf_strptr(elf, at.header.sh_link, entry.st_name);

			if (GELF_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_size && name &&
			    entry.st_shndx != SHN_UNDEF)
				PUSH(*variables,
				     (struct symbol){ .start = entry.st_value,
						      .end = entry.st_value + entry.st_size,
						      .name = name,
						      .is_sized = true,
						      .function = NONE });
		}
	}
}

symbol_list variables_read(struct binary *binary)
{
	symbol_list variables = { 0 };

	EACH(symbol, binary->excerpts.symbols)
		PUSH(variables, *symbol);
	add_variables(&variables, binary_debug_symbols(binary));
	add_variables(&variables, binary->main);
	SORT_BY_KEY(variables);
	return variables;
}
