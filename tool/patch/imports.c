#include "tool/patch/imports.h"

#include <ctype.h>
#include <string.h>

#include "tool/patch/liveness.h"
#include "tool/util/parallel.h"

enum { SHARD_BRANCHES = 4096, SHORTEST_NAME = 3 };

/* The profiler's own ways in.  A hook's callers expect more registers to be kept than others do. */
static bool is_profilers(const char *name)
{
	return code_is_hook(name) || strcmp(name, "__gmon_start__") == 0 ||
	       strncmp(name, "__libgmon_", strlen("__libgmon_")) == 0;
}

/* The name of the dynamic symbol NUMBER, if that may be a function; else NULL. */
static const char *read_symbol(const struct section *symbols, const struct section *names,
			       uint64_t number, Elf64_Sym *symbol)
{
	if (number == 0 || number >= symbols->size / sizeof *symbol)
		return NULL;
	memcpy(symbol, symbols->bytes + number * sizeof *symbol, sizeof *symbol);

	const int type = ELF64_ST_TYPE(symbol->st_info);

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    symbol->st_name >= names->size ||
	    !memchr(names->bytes + symbol->st_name, 0, names->size - symbol->st_name))
		return NULL;
	return (const char *)names->bytes + symbol->st_name;
}

static void read_relocations(struct code *code, const struct section *section)
{
	const struct section *symbols = code_section_named(code, ".dynsym");
	const struct section *names = code_section_named(code, ".dynstr");
	Elf64_Rela relocation;
	Elf64_Sym symbol;

	for (size_t at = 0; symbols && names && at + sizeof relocation <= section->size;
	     at += sizeof relocation) {
		memcpy(&relocation, section->bytes + at, sizeof relocation);

		const uint32_t type = ELF64_R_TYPE(relocation.r_info),
			       number = (uint32_t)ELF64_R_SYM(relocation.r_info);
		const char *name = read_symbol(symbols, names, number, &symbol);
		const bool is_slot = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;

		if (!name)
			continue;

		const bool is_loaded = code_section_at(code, relocation.r_offset);
		const bool was_taken = index_find(&code->taken_symbols, number, 0) != NONE;
		const struct slot slot = { .address = relocation.r_offset,
					   .name = name,
					   .symbol = number,
					   .is_foreign =
						   symbol.st_shndx == SHN_UNDEF &&
						   ELF64_ST_TYPE(symbol.st_info) != STT_NOTYPE };

		/* A program at a fixed address takes that of the PLT stub, and says so here. */
		if (!is_slot || (symbol.st_shndx == SHN_UNDEF && symbol.st_value))
			index_add(&code->taken_symbols, number, 0);
		if (is_slot && is_loaded)
			PUSH(code->slots, slot);
		else if (is_loaded && slot.is_foreign && !was_taken)
			PUSH(code->pointers, slot);
	}
}

static uint32_t slot_at(const struct code *code, uint64_t address)
{
	if (code->slots.count == 0 || address < AT(code->slots, 0)->address)
		return NONE;

	const size_t position = RANK(code->slots, address) - 1;

	return AT(code->slots, position)->address == address ? (uint32_t)position : NONE;
}

/* Before it reads its slot, a stub may have an endbr64, and mold's a mov of the slot's number. */
static void read_stubs(struct code *code, const struct section *plt)
{
	enum { SMALLEST_STUB = 8, LARGEST_STUB = 16 };
	struct instruction instruction;

	for (uint64_t start = plt->start; start < plt->start + plt->size; start += SMALLEST_STUB) {
		uint32_t slot = NONE;
		bool has_move = false;

		for (uint64_t at = start;
		     instruction_at(code, at, start + LARGEST_STUB, &instruction);
		     at = instruction.end) {
			has_move |= instruction.form.mnemonic == ZYDIS_MNEMONIC_MOV;
			if (instruction.is_rip_relative)
				slot = slot_at(code, instruction.operand);
			if (instruction.is_rip_relative ||
			    (instruction.form.mnemonic != ZYDIS_MNEMONIC_ENDBR64 &&
			     instruction.form.mnemonic != ZYDIS_MNEMONIC_MOV))
				break;
		}
		/* The end of one may read as a longer form of the next, so the later wins. */
		if (slot != NONE) {
			AT(code->slots, slot)->stub = start;
			AT(code->slots, slot)->needs_stub = has_move || !instruction.is_jump;
			index_add(&code->plt_stubs, start, 0);
			PUSH(code->slots_of_stubs, slot);
		}
	}
}

/* A linker lets a name share the end of a longer string. */
static void add_last_words(struct index *words, const struct section *data)
{
	for (size_t at = 0, start = 0; at < data->size; at++) {
		if (!data->bytes[at] && at - start >= SHORTEST_NAME)
			index_add_string(words, 0, (const char *)data->bytes + start);
		if (!isalnum(data->bytes[at]) && data->bytes[at] != '_')
			start = at + 1;
	}
}

/* The imports that dlsym() may be asked for count as taken. */
static void find_looked_up(struct code *code)
{
	struct index words = { 0 };
	bool looks_up = false;

	EACH(slot, code->slots)
		looks_up |= strcmp(slot->name, "dlsym") == 0 || strcmp(slot->name, "dlvsym") == 0;
	EACH(section, code->sections)
		if (looks_up && strncmp(section->name, ".rodata", strlen(".rodata")) == 0)
			add_last_words(&words, section);
	EACH(slot, code->slots)
		if (index_find_string(&words, 0, slot->name) != NONE)
			index_add(&code->taken_symbols, slot->symbol, 0);
	index_free(&words);
}

void imports_find(struct code *code)
{
	EACH(section, code->sections)
		if (section->type == SHT_RELA)
			read_relocations(code, section);
	SORT_BY_KEY(code->slots);
	find_looked_up(code);
	EACH(section, code->sections)
		if (strncmp(section->name, ".plt", strlen(".plt")) == 0)
			read_stubs(code, section);
}

uint32_t imports_slot_of(const struct code *code, const struct instruction *instruction)
{
	if (instruction->is_rip_relative)
		return slot_at(code, instruction->operand);
	if (!instruction->is_branch || instruction->form.raw.imm[0].size != 32)
		return NONE;

	const uint32_t stub = index_find(&code->plt_stubs, instruction->target, 0);

	return stub == NONE ? NONE : *AT(code->slots_of_stubs, stub);
}

static bool can_count(const struct code *code, const struct branch *branch)
{
	return branch->is_wide && code_has(code, branch->from, MARK_REACHED) &&
	       !is_profilers(AT(code->slots, branch->import - 1)->name) &&
	       (!branch->is_load || liveness_is_only_called(code, branch->from));
}

static void choose_for_some(void *context, size_t shard)
{
	const struct code *code = context;

	for (size_t i = shard * SHARD_BRANCHES;
	     i < (shard + 1) * SHARD_BRANCHES && i < code->branches.count; i++)
		if (AT(code->branches, i)->import && can_count(code, AT(code->branches, i)))
			AT(code->branches, i)->use = BRANCH_COUNTED;
}

static bool is_taken(const struct code *code, const struct slot *slot)
{
	return index_find(&code->taken_symbols, slot->symbol, 0) != NONE;
}

/* Unless the runtime learns where the slot leads, calls are shown as those of the PLT stub. */
static uint32_t callee_for(struct slot *slot, bool is_lower_bound, const struct branch *branch)
{
	uint32_t *callee = &slot->callees[is_lower_bound];

	if (!*callee)
		*callee = slot->stub ? (uint32_t)slot->stub + is_lower_bound
				     : branch->from + branch->size - 1;
	return *callee;
}

/* These get a row though nothing calls them directly, so that the profile can tell of them. */
static void list_taken(struct code *code)
{
	EACH(slot, code->slots) {
		if (!is_taken(code, slot))
			continue;
		/* A library's slot may lead to this stub, which stands for the function's address.
		 */
		if (slot->stub && code->header.e_type == ET_EXEC)
			callee_for(slot, false, NULL);
		else if (slot->is_foreign && !slot->callees[false] && !slot->callees[true])
			slot->callees[false] = (uint32_t)slot->address;
	}
	EACH(pointer, code->pointers)
		pointer->callees[false] = (uint32_t)pointer->address;
}

void imports_choose(struct code *code)
{
	/* Its callers may pass it a pointer to any function. */
	const bool is_library = !code_section_named(code, ".interp");
	struct index missed = { 0 }; /* pairs of a piece and a symbol */

	parallel_for(code->branches.count / SHARD_BRANCHES + 1, choose_for_some, code);
	EACH(branch, code->branches) {
		if (!branch->import || branch->use == BRANCH_COUNTED)
			continue;

		const uint32_t symbol = AT(code->slots, branch->import - 1)->symbol;

		if (branch->is_load)
			index_add(&code->taken_symbols, symbol, 0);
		else
			index_add(&missed, branch->piece, symbol);
	}
	EACH(branch, code->branches) {
		if (!branch->import || branch->use != BRANCH_COUNTED)
			continue;

		struct slot *slot = AT(code->slots, branch->import - 1);
		const bool is_lower_bound =
			(AT(code->pieces, branch->piece)->uses_pointers &&
			 (is_library || is_taken(code, slot))) ||
			index_find(&missed, branch->piece, slot->symbol) != NONE;

		branch->callee = callee_for(slot, is_lower_bound, branch);
	}
	list_taken(code);
	index_free(&missed);
}

static int compare_imports(const void *left, const void *right)
{
	return ORDER(((const struct plan_import *)left)->callee,
		     ((const struct plan_import *)right)->callee);
}

struct plan_table imports_put_table(const struct code *code, struct image *image)
{
	LIST(struct plan_import) imports = { 0 };

	for (size_t at = 0; at < code->slots.count + code->pointers.count; at++) {
		const struct slot *slot = at < code->slots.count
						  ? AT(code->slots, at)
						  : AT(code->pointers, at - code->slots.count);
		const uint32_t name = image_size(image);
		uint64_t unbound;

		code_number(code, slot->address, sizeof unbound, &unbound);
		if (slot->callees[false] || slot->callees[true])
			image_put(image, slot->name, strlen(slot->name) + 1);
		for (unsigned i = 0; i < COUNT_OF(slot->callees); i++)
			if (slot->callees[i])
				PUSH(imports, (struct plan_import){ slot->callees[i],
								    (uint32_t)slot->address,
								    (uint32_t)unbound, name, i,
								    is_taken(code, slot) });
	}
	SORT(imports, compare_imports);

	struct plan_table table =
		image_put_table(image, imports.items, imports.count, ITEM_SIZE(imports));

	free(imports.items);
	return table;
}
