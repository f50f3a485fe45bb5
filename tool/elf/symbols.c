#include "tool/elf/symbols.h"

#include <inttypes.h>
#include <string.h>

#include "tool/elf/machine.h"
#include "tool/util/index.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

static bool section_at(Elf *elf, size_t index, GElf_Shdr *header)
{
	return gelf_getshdr(elf_getscn(elf, index), header);
}

static bool is_code_symbol(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (!name || !*name || symbol->st_shndx == SHN_UNDEF)
		return false;
	/* Hand-written assembly often has no types, but local labels are not functions. */
	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static void add_table(symbol_list *symbols, Elf *elf, Elf_Scn *section, const GElf_Shdr *table)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr home;
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(elf, table->sh_link, entry.st_name);

		if (!is_code_symbol(&entry, name) || !section_at(elf, entry.st_shndx, &home) ||
		    !(home.sh_flags & SHF_EXECINSTR))
			continue;

		/* With no size, it runs up to the next; but only in a table that has them all. */
		uint64_t end = entry.st_size || table->sh_type == SHT_DYNSYM
				       ? entry.st_value + entry.st_size
				       : home.sh_addr + home.sh_size;

		if (end > entry.st_value)
			PUSH(*symbols,
			     (struct symbol){
				     .start = entry.st_value,
				     .end = end,
				     .name = name,
				     .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
				     .is_sized = entry.st_size,
			     });
	}
}

static void add_tables(symbol_list *symbols, Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_table(symbols, elf, section, &header);
}

/* The functions that the dynamic linker fills in, by the address of their slot. */
struct imports {
	struct index slots;
	LIST(const char *) names;
};

static void add_imports(struct imports *imports, Elf *elf, Elf_Scn *section,
			const GElf_Shdr *header)
{
	Elf_Data *relocations = elf_getdata(section, NULL);
	Elf_Data *table = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	GElf_Shdr table_header;
	GElf_Rela relocation;
	GElf_Sym target;

	if (!relocations || !table || !section_at(elf, header->sh_link, &table_header))
		return;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		if (!gelf_getsym(table, (int)GELF_R_SYM(relocation.r_info), &target) ||
		    !target.st_name)
			continue;
		if (index_add(&imports->slots, relocation.r_offset, 0) == imports->names.count)
			PUSH(imports->names, elf_strptr(elf, table_header.sh_link, target.st_name));
	}
}

static void add_stubs(symbol_list *symbols, const struct binary *binary, const GElf_Shdr *plt,
		      const struct imports *imports)
{
	uint64_t size = plt->sh_entsize == 8 ? 8 : PLT_STUB_SIZE, slot;
	const uint8_t *code = binary_bytes(binary, plt->sh_addr, plt->sh_size);

	for (uint64_t at = 0; code && at + size <= plt->sh_size; at += size) {
		uint64_t start = plt->sh_addr + at;
		uint32_t import =
			machine_plt_slot(binary->header.e_machine, code + at, size, start, &slot)
				? index_find(&imports->slots, slot, 0)
				: NONE;
		const char *name =
			import < imports->names.count ? imports->names.items[import] : NULL;

		PUSH(*symbols, (struct symbol){ .start = start,
						.end = start + size,
						.name = name,
						.is_plt_stub = true,
						.is_sized = true });
	}
}

static void add_plt(symbol_list *symbols, const struct binary *binary)
{
	struct imports imports = { 0 };
	Elf *elf = binary->code;
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names) != 0)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
			add_imports(&imports, elf, section, &header);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (name && (strncmp(name, ".plt", 4) == 0 || strcmp(name, ".iplt") == 0))
			add_stubs(symbols, binary, &header, &imports);
	}
	index_free(&imports.slots);
	free(imports.names.items);
}

static bool read_s32(const struct binary *binary, uint64_t address, int64_t *number)
{
	const uint8_t *bytes = binary_bytes(binary, address, 4);

	if (bytes)
		*number = machine_s32(bytes);
	return bytes;
}

/* Stripped code still has unwind entries, which tell where its functions begin and end. */
static void add_unnamed(symbol_list *symbols, const struct binary *binary)
{
	/* Version 1 with 4-byte fields, little-endian, which is all that linkers write here. */
	enum { USUAL_HEADER = 0x3b031b01, COUNT_AT = 8, ROWS_AT = 12, FDE_LENGTH_AT = 12 };
	const symbol_list named = *symbols;
	symbol_list unnamed = { 0 };
	int64_t form, count, start, fde, length;
	GElf_Phdr table;

	if (!binary_find_segment(binary, PT_GNU_EH_FRAME, &table) ||
	    !read_s32(binary, table.p_vaddr, &form) || form != USUAL_HEADER ||
	    !read_s32(binary, table.p_vaddr + COUNT_AT, &count))
		return;
	for (uint64_t row = table.p_vaddr + ROWS_AT;
	     count-- > 0 && read_s32(binary, row, &start) && read_s32(binary, row + 4, &fde);
	     row += 8) {
		uint64_t address = table.p_vaddr + (uint64_t)start;

		if (!symbols_find(&named, address) &&
		    read_s32(binary, table.p_vaddr + (uint64_t)fde + FDE_LENGTH_AT, &length) &&
		    length > 0)
			PUSH(unnamed, (struct symbol){ .start = address,
						       .end = address + (uint64_t)length,
						       .is_sized = true });
	}
	EACH(symbol, unnamed)
		PUSH(*symbols, *symbol);
	free(unnamed.items);
}

/* By address; among aliases, the name that a programmer would have typed comes first. */
static int compare_symbols(const void *left_item, const void *right_item)
{
	const struct symbol *left = left_item, *right = right_item;

	if (left->start != right->start)
		return ORDER(left->start, right->start);
	if (left->is_sized != right->is_sized || !left->name || !right->name)
		return ORDER(right->is_sized + !!right->name, left->is_sized + !!left->name);

	size_t left_marks = strspn(left->name, "_"), right_marks = strspn(right->name, "_");
	size_t left_length = strcspn(left->name, "@"), right_length = strcspn(right->name, "@");

	if (left_marks != right_marks)
		return ORDER(left_marks, right_marks);
	if (left->is_global != right->is_global)
		return ORDER(right->is_global, left->is_global);
	return left_length != right_length ? ORDER(left_length, right_length)
					   : strcmp(left->name, right->name);
}

static void sort_and_trim(symbol_list *symbols)
{
	size_t kept = 0;

	SORT(*symbols, compare_symbols);
	EACH(symbol, *symbols) {
		struct symbol *before = kept ? &symbols->items[kept - 1] : NULL;

		if (before &&
		    (before->start == symbol->start ||
		     (before->is_sized && !symbol->is_sized && symbol->start < before->end)))
			continue;
		/* One inside another is a second entry point, and runs on to the end of the first.
		 */
		if (before && before->end > symbol->start) {
			if (before->is_sized && before->end > symbol->end)
				symbol->end = before->end;
			before->end = symbol->start;
		}
		symbol->function = NONE;
		symbols->items[kept++] = *symbol;
	}
	symbols->count = kept;
}

symbol_list symbols_read(const struct binary *binary)
{
	symbol_list symbols = { 0 };

	add_tables(&symbols, binary->debug);
	add_tables(&symbols, binary->code);
	add_plt(&symbols, binary);
	sort_and_trim(&symbols);
	add_unnamed(&symbols, binary);
	sort_and_trim(&symbols);
	return symbols;
}

struct symbol *symbols_find(const symbol_list *symbols, uint64_t address)
{
	size_t rank = RANK(*symbols, address);

	return rank && address < AT(*symbols, rank - 1)->end ? AT(*symbols, rank - 1) : NULL;
}

char *symbols_readable_name(const struct symbol *symbol, const char *module)
{
	const char *suffix = symbol->is_plt_stub ? "@plt" : "";

	if (!symbol->name)
		return format_string("%s+0x%" PRIx64 "%s", module, symbol->start, suffix);

	/* What follows an @ is a symbol version. */
	char *plain = copy_string(symbol->name, strcspn(symbol->name, "@"));
	char *demangled =
		strncmp(plain, "_Z", 2) == 0 ? __cxa_demangle(plain, NULL, NULL, NULL) : NULL;
	char *name = format_string("%s%s", demangled ? demangled : plain, suffix);

	free(demangled);
	free(plain);
	return name;
}
