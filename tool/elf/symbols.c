#include "tool/elf/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tool/elf/demangle.h"
#include "tool/elf/go_table.h"
#include "tool/elf/machine.h"
#include "tool/elf/section_walk.h"
#include "tool/util/index.h"

/* In an entry of .gnu.version: this is not the default version of its name. */
enum { HIDDEN_VERSION = 0x8000 };

static bool section_at(Elf *elf, size_t index, GElf_Shdr *header)
{
	return gelf_getshdr(elf_getscn(elf, index), header);
}

static bool is_code_symbol(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (!name || symbol->st_shndx == SHN_UNDEF || type == STT_OBJECT || !*name)
		return false;

	const char *suffix = strrchr(name, '$');

	/* mold names the PLT's stubs, which must not pass for functions. */
	if (suffix && (strcmp(suffix, "$plt") == 0 || strcmp(suffix, "$pltgot") == 0))
		return false;
	/* Hand-written assembly often has no types, but local labels are not functions. */
	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE &&
		(GELF_ST_BIND(symbol->st_info) != STB_LOCAL || strstr(name, ".__part.")));
}

static Elf_Data *versions_of(Elf *elf, Elf_Scn *table)
{
	EACH_SECTION(at, elf)
		if (at.header.sh_type == SHT_GNU_versym && at.header.sh_link == elf_ndxscn(table))
			return elf_getdata(at.section, NULL);
	return NULL;
}

static void add_table(symbol_list *symbols, Elf *elf, Elf_Scn *section, const GElf_Shdr *table)
{
	Elf_Data *data = elf_getdata(section, NULL), *versions = versions_of(elf, section);
	const char *file = NULL;
	GElf_Versym version;
	GElf_Shdr home;
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(elf, table->sh_link, entry.st_name);
		int binding = GELF_ST_BIND(entry.st_info);

		/* A file's entry comes before its local symbols. */
		if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
			file = name && *name ? name : NULL;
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
				     .file = binding == STB_LOCAL ? file : NULL,
				     .is_global = binding != STB_LOCAL,
				     .is_weak = binding == STB_WEAK,
				     .is_old_version = gelf_getversym(versions, i, &version) &&
						       version & HIDDEN_VERSION,
				     .is_sized = entry.st_size,
				     .lacks_unwind_entry = true,
			     });
	}
}

static void add_tables(symbol_list *symbols, struct binary *binary, Elf *elf)
{
	EACH_SECTION(at, elf) {
		if (at.header.sh_type == SHT_SYMTAB || at.header.sh_type == SHT_DYNSYM)
			add_table(symbols, elf, at.section, &at.header);
		if (at.header.sh_type == SHT_SYMTAB && binary->knowledge < KNOWS_SYMBOLS)
			binary->knowledge = KNOWS_SYMBOLS;
	}
}

/* A file without sections, such as one copied from memory, still has its exports in a segment. */
static void add_exports(symbol_list *symbols, const struct binary *binary)
{
	GElf_Addr address;
	GElf_Sym entry;

	for (int i = dwfl_module_getsymtab(binary->module); i-- > 0;) {
		const char *name = dwfl_module_getsym_info(binary->module, i, &entry, &address,
							   NULL, NULL, NULL);

		if (is_code_symbol(&entry, name) && entry.st_size)
			PUSH(*symbols,
			     (struct symbol){ .start = entry.st_value,
					      .end = entry.st_value + entry.st_size,
					      .name = name,
					      .is_global = true,
					      .is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
					      .is_sized = true });
	}
}

/* The functions that the dynamic linker fills in, by the address of their slot. */
struct imports {
	struct index slots;
	LIST(const char *) names;
};

/* A file's own IFUNC has no symbol in its relocation, but the address of its resolver. */
static const char *resolved_name(const symbol_list *symbols, const GElf_Rela *relocation)
{
	const struct symbol *resolver = symbols_find(symbols, (uint64_t)relocation->r_addend);

	return resolver && resolver->start == (uint64_t)relocation->r_addend ? resolver->name
									     : NULL;
}

static bool is_ifunc(const GElf_Rela *relocation)
{
	return GELF_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE ||
	       GELF_R_TYPE(relocation->r_info) == R_AARCH64_IRELATIVE;
}

static void add_imports(struct imports *imports, const symbol_list *symbols, Elf *elf,
			Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *relocations = elf_getdata(section, NULL);
	Elf_Data *table = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	GElf_Shdr table_header;
	GElf_Rela relocation;
	GElf_Sym target;

	for (int i = 0; relocations && gelf_getrela(relocations, i, &relocation); i++) {
		const char *name = NULL;

		if (is_ifunc(&relocation))
			name = resolved_name(symbols, &relocation);
		else if (table && section_at(elf, header->sh_link, &table_header) &&
			 gelf_getsym(table, (int)GELF_R_SYM(relocation.r_info), &target) &&
			 target.st_name)
			name = elf_strptr(elf, table_header.sh_link, target.st_name);
		if (name &&
		    index_add(&imports->slots, relocation.r_offset, 0) == imports->names.count)
			PUSH(imports->names, name);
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

	EACH_SECTION(at, binary->code)
		if (at.header.sh_type == SHT_RELA)
			add_imports(&imports, symbols, binary->code, at.section, &at.header);
	EACH_SECTION(at, binary->code)
		if (at.name && (strncmp(at.name, ".plt", 4) == 0 || strcmp(at.name, ".iplt") == 0))
			add_stubs(symbols, binary, &at.header, &imports);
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
	int64_t form, count, length;
	GElf_Phdr table;

	if (!binary_find_segment(binary, PT_GNU_EH_FRAME, &table) ||
	    !read_s32(binary, table.p_vaddr, &form) || form != USUAL_HEADER ||
	    !read_s32(binary, table.p_vaddr + COUNT_AT, &count))
		return;
	for (const uint8_t *row =
		     binary_bytes(binary, table.p_vaddr + ROWS_AT, 8 * (uint64_t)count);
	     row && count-- > 0; row += 8) {
		const int64_t start = machine_s32(row), fde = machine_s32(row + 4);
		uint64_t address = table.p_vaddr + (uint64_t)start;
		struct symbol *known = symbols_find(&named, address);

		if (known)
			known->lacks_unwind_entry = false;
		else if (read_s32(binary, table.p_vaddr + (uint64_t)fde + FDE_LENGTH_AT, &length) &&
			 length > 0)
			PUSH(unnamed, (struct symbol){ .start = address,
						       .end = address + (uint64_t)length,
						       .is_sized = true });
	}
	EACH(symbol, unnamed)
		PUSH(*symbols, *symbol);
	free(unnamed.items);
}

/* Among aliases, the name that a programmer would have typed comes first. */
static int compare_symbols(const void *left_item, const void *right_item)
{
	const struct symbol *left = left_item, *right = right_item;

	if (left->is_sized != right->is_sized || !left->name || !right->name)
		return ORDER(right->is_sized + !!right->name, left->is_sized + !!left->name);

	/* Most are one symbol, from both tables. */
	if (left->is_global == right->is_global && strcmp(left->name, right->name) == 0)
		return 0;

	size_t left_marks = strspn(left->name, "_"), right_marks = strspn(right->name, "_");
	size_t left_length = strcspn(left->name, "@"), right_length = strcspn(right->name, "@");

	if (left_marks != right_marks)
		return ORDER(left_marks, right_marks);
	if (left->is_global != right->is_global)
		return ORDER(right->is_global, left->is_global);
	return left_length != right_length ? ORDER(left_length, right_length)
					   : strcmp(left->name, right->name);
}

/*
 * Of several names at one address, some are one function's aliases, and the rest are functions that
 * the compiler or linker folded because their code is the same.  The file does not say which, so
 * this goes by how aliases are made: as weak or reserved C names, versions, and suffixed copies.
 */
static bool could_be_folded(const struct symbol *symbol)
{
	const char *name = symbol->name;

	if (!name || !symbol->is_sized || symbol->is_plt_stub || symbol->is_old_version ||
	    strchr(name, '@') || strstr(name, ".localalias"))
		return false;
	return demangle_is_mangled(name) || (name[0] != '_' && !symbol->is_weak);
}

/* Those of the symbols from FIRST to END that could be other functions, a line each; or NULL. */
static const char *other_names(struct pool *pool, const struct symbol *first,
			       const struct symbol *end)
{
	char *text = NULL;
	size_t size;
	FILE *lines = NULL;

	for (const struct symbol *symbol = first + 1; first->name && symbol < end; symbol++) {
		if (!symbol->name || strcmp(symbol->name, first->name) == 0 ||
		    !could_be_folded(symbol))
			continue;
		lines = lines ? lines : allocated(open_memstream(&text, &size));
		fputs_unlocked(symbol->name, lines);
		fputc_unlocked('\n', lines);
	}
	if (!lines)
		return first->others;
	fclose(lines);

	const char *others = pool_add(pool, text);

	free(text);
	return others;
}

static void note_folded(symbol_list *symbols, struct pool *pool)
{
	struct symbol *items = symbols->items;

	for (size_t first = 0, end = 0; first < symbols->count; first = end) {
		while (end < symbols->count && items[end].start == items[first].start)
			end++;
		items[first].others = other_names(pool, &items[first], &items[end]);
	}
}

static void sort_and_trim(symbol_list *symbols, struct pool *pool)
{
	size_t kept = 0;

	SORT_BY_KEY_THEN(*symbols, compare_symbols);
	note_folded(symbols, pool);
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

symbol_list symbols_read(struct binary *binary)
{
	symbol_list symbols = { 0 };

	EACH(symbol, binary->excerpts.symbols)
		PUSH(symbols, *symbol);
	add_tables(&symbols, binary, binary_debug_symbols(binary));
	add_tables(&symbols, binary, binary->main);
	if (binary->module && symbols.count == 0 && !elf_nextscn(binary->main, NULL))
		add_exports(&symbols, binary);
	if (binary->knowledge < KNOWS_SYMBOLS && go_table_add(&symbols, binary))
		binary->knowledge = KNOWS_SYMBOLS;
	sort_and_trim(&symbols, &binary->source.strings);
	add_plt(&symbols, binary);
	SORT_BY_KEY(symbols);
	add_unnamed(&symbols, binary);
	sort_and_trim(&symbols, &binary->source.strings);
	return symbols;
}

struct symbol *symbols_find(const symbol_list *symbols, uint64_t address)
{
	size_t rank = RANK(*symbols, address);

	return rank && address < AT(*symbols, rank - 1)->end ? AT(*symbols, rank - 1) : NULL;
}

char *symbols_readable_name(const struct symbol *symbol, const char *module)
{
	char *name = symbol->name ? demangle(symbol->name, FORM_STABLE, false)
				  : format_string("%s+0x%" PRIx64, module, symbol->start);

	if (symbol->is_plt_stub)
		append_string(&name, "", "@plt");
	return name;
}

/* The constructors of a C++ class differ only in their mangling, so names count as they read. */
static bool reads_as_new(struct index *seen, const char *symbol)
{
	char *name = demangle(symbol, FORM_STABLE, false);
	const size_t before = seen->keys.count;
	const bool is_new = index_add_string(seen, 0, name) == before;

	free(name);
	return is_new;
}

string_list symbols_folded_into(const struct symbol *symbol)
{
	string_list others = { 0 };
	struct index seen = { 0 };

	if (symbol->others && symbol->name)
		reads_as_new(&seen, symbol->name);
	for (const char *at = symbol->others, *end; at && (end = strchr(at, '\n')); at = end + 1)
		PUSH(others, copy_string(at, (size_t)(end - at)));
	KEEP(other, others, reads_as_new(&seen, *other) || (free(*other), false));
	index_free(&seen);
	return others;
}
