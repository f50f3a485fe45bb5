#include "tool/doctor/traits.h"

#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tool/elf/machine.h"
#include "tool/elf/section_walk.h"
#include "tool/elf/symbols.h"
#include "tool/util/index.h"
#include "tool/util/text.h"

/* The compiler calls the hook right after the prologue, which ends within this many bytes. */
enum { LONGEST_PROLOGUE = 128 };

/* The linker gives this name to the command's own header. */
extern const ElfW(Ehdr) __ehdr_start;

static bool is_named(const char *name, const char *wanted)
{
	size_t length = strlen(wanted);

	return name && strncmp(name, wanted, length) == 0 && (!name[length] || name[length] == '@');
}

static bool is_hook(const char *name)
{
	return is_named(name, "mcount") || is_named(name, "_mcount") ||
	       is_named(name, "__fentry__");
}

static void note_symbol(struct traits *traits, const char *name, const GElf_Sym *symbol)
{
	bool is_defined = symbol->st_shndx != SHN_UNDEF;

	traits->names_hook |= is_hook(name);
	traits->imports_hook |= !is_defined && is_hook(name);
	/* gcrt1.o defines the one, which stripping may hide, and calls the other. */
	traits->is_linked_with_pg |= is_named(name, is_defined ? "__gmon_start__" : "__monstartup");
	traits->starts_by_hand |= !is_defined && is_named(name, "monstartup");
	traits->holds_libgmon |= is_defined && is_named(name, "gmon_reset");
	traits->has_own_atexit |=
		is_defined && !traits->is_static && is_named(name, "__cxa_atexit");
	traits->calls_chroot |= is_named(name, "chroot");
}

static void note_section(struct traits *traits, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	bool has_symbols = header->sh_type == SHT_SYMTAB || header->sh_type == SHT_DYNSYM;
	Elf_Data *data =
		has_symbols || header->sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;
	GElf_Dyn entry;

	traits->has_symbol_table |= header->sh_type == SHT_SYMTAB;
	for (int i = 0; data && has_symbols && gelf_getsym(data, i, &symbol); i++)
		note_symbol(traits, elf_strptr(elf, header->sh_link, symbol.st_name), &symbol);
	for (int i = 0; data && !has_symbols && gelf_getdyn(data, i, &entry); i++) {
		const char *needed = entry.d_tag == DT_NEEDED
					     ? elf_strptr(elf, header->sh_link, entry.d_un.d_val)
					     : NULL;

		traits->needs_libgmon |= is_named(needed, "libgmon.so.0");
		traits->needs_libc_first |= is_named(needed, "libc.so.6") && !traits->needs_libgmon;
		if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
			traits->is_library = false;
	}
}

struct traits traits_read(const char *path)
{
	struct traits traits = { 0 };
	struct binary binary;
	struct stat status;
	GElf_Phdr loader;

	binary_open(&binary, path, "");
	if (binary.code) {
		const uint8_t *name =
			binary_find_segment(&binary, PT_INTERP, &loader)
				? binary_bytes(&binary, loader.p_vaddr, loader.p_filesz)
				: NULL;

		traits.is_elf = true;
		traits.is_foreign =
			binary.header.e_machine != __ehdr_start.e_machine ||
			binary.header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS];
		traits.has_other_libc = name && !memmem(name, loader.p_filesz, "/ld-linux", 9);
		traits.is_static = !name;
		traits.is_library = !name && binary.header.e_type == ET_DYN;
		traits.is_set_id = stat(path, &status) == 0 &&
				   ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
				    (status.st_mode & S_ISGID && status.st_gid != getgid()));
		traits.has_capabilities =
			getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0;
		EACH_SECTION(at, binary.code) {
			traits.is_go |= is_named(at.name, ".go.buildinfo");
			note_section(&traits, binary.code, at.section, &at.header);
		}
		traits.is_static &= !traits.is_library;
	}
	binary_close(&binary);
	return traits;
}

/* gcc's position-independent code calls the hook through the GOT, with no PLT stub. */
static void add_hook_slots(struct index *hooks, Elf *elf)
{
	GElf_Shdr table_header;
	GElf_Rela relocation;
	GElf_Sym symbol;

	EACH_SECTION(at, elf) {
		if (at.header.sh_type != SHT_RELA)
			continue;

		Elf_Scn *table = elf_getscn(elf, at.header.sh_link);
		Elf_Data *data = elf_getdata(at.section, NULL), *symbols = elf_getdata(table, NULL);

		if (!gelf_getshdr(table, &table_header))
			continue;
		for (int i = 0; gelf_getrela(data, i, &relocation); i++)
			if (gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
			    is_hook(elf_strptr(elf, table_header.sh_link, symbol.st_name)))
				index_add(hooks, relocation.r_offset, 0);
	}
}

static bool calls_hook(const struct binary *binary, const struct symbol *function,
		       const struct index *hooks)
{
	uint64_t size = function->end - function->start, target;

	size = size < LONGEST_PROLOGUE ? size : LONGEST_PROLOGUE;

	const uint8_t *code = binary_bytes(binary, function->start, size);

	/* With -mcmodel=large, gcc has a movabs to %r10 or %r11, and then "call *%r10". */
	if (code && binary->header.e_machine == EM_X86_64 &&
	    memmem(code, size, "\x41\xff\xd2", 3) &&
	    (memmem(code, size, "\x49\xba", 2) || memmem(code, size, "\x49\xbb", 2)))
		return true;
	for (uint64_t end = LONGEST_DIRECT_CALL; code && end <= size; end++) {
		const uint8_t *call = code + end - LONGEST_DIRECT_CALL;
		bool is_through_got = binary->header.e_machine == EM_X86_64 && call > code &&
				      call[-1] == 0xff && call[0] == 0x15;

		if (is_through_got)
			target = function->start + end + (uint64_t)(int64_t)machine_s32(call + 1);
		else if (!machine_call_target(binary->header.e_machine, call, function->start + end,
					      &target))
			continue;
		if (index_find(hooks, target, 0) != NONE)
			return true;
	}
	return false;
}

/*
 * Start-up code, the linker's stubs, the hook's own parts and the cold parts of functions never
 * have the hook.  Where there are names, code without one is of these kinds.
 */
static bool could_have_hook(const struct symbol *symbol, const struct traits *traits)
{
	const char *name = symbol->name;

	if (!symbol->is_sized || symbol->is_plt_stub)
		return false;
	if (!name)
		return !traits->has_symbol_table;
	return (name[0] != '_' || name[1] == 'Z') && !text_has_mark(name, ".cold") &&
	       !is_hook(name) && !is_named(name, "count_nested") && !is_named(name, "atexit");
}

struct hook_count traits_count_hooks(const char *path, const struct traits *traits)
{
	/* -lgmon links the hook in, and stripping takes its name away. */
	struct hook_count count = { .is_known = traits->is_elf && !traits->is_foreign &&
						(traits->has_symbol_table || traits->names_hook ||
						 !(traits->needs_libgmon || traits->is_static)) };
	const struct symbol *largest = NULL;
	struct index hooks = { 0 };
	struct binary binary;

	if (!count.is_known || !traits->names_hook)
		return count;
	binary_open(&binary, path, "");

	symbol_list symbols = symbols_read(&binary);

	add_hook_slots(&hooks, binary.code);
	EACH(symbol, symbols)
		if (is_hook(symbol->name))
			index_add(&hooks, symbol->start, 0);
	EACH(symbol, symbols) {
		bool has_hook = calls_hook(&binary, symbol, &hooks);

		if (!has_hook && !could_have_hook(symbol, traits))
			continue;
		count.functions++;
		count.with_hook += has_hook;
		if (!has_hook &&
		    (!largest || symbol->end - symbol->start > largest->end - largest->start))
			largest = symbol;
	}
	/* Something calls it, in a way that is not decoded here. */
	if (traits->imports_hook && count.with_hook == 0)
		count.is_known = false;
	if (largest)
		count.largest_without = symbols_readable_name(largest, basename(path));
	index_free(&hooks);
	free(symbols.items);
	binary_close(&binary);
	return count;
}
