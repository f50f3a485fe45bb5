#include "tool/patch/code.h"

#include <string.h>

#include "tool/elf/section_walk.h"

/* With room for the stubs, all of it must be within reach of a 32-bit distance. */
#define HIGHEST_ADDRESS (UINT64_C(3) << 29)

static void read_sections(struct code *code)
{
	size_t file_size = 0;
	const uint8_t *file = (const uint8_t *)elf_rawfile(code->elf, &file_size);

	EACH_SECTION(at, code->elf) {
		GElf_Shdr header = at.header;
		const char *name = at.name;

		if (!file || !name || !(header.sh_flags & SHF_ALLOC) ||
		    header.sh_type == SHT_NOBITS || header.sh_size == 0 ||
		    header.sh_offset > file_size || header.sh_size > file_size - header.sh_offset)
			continue;
		PUSH(code->sections,
		     (struct section){ header.sh_addr, header.sh_size, file + header.sh_offset,
				       name, header.sh_type,
				       header.sh_flags & SHF_EXECINSTR &&
					       strncmp(name, ".plt", 4) != 0 &&
					       strcmp(name, ".iplt") != 0 });
	}
	SORT_BY_KEY(code->sections);
}

static const char *check_segments(const struct code *code)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(code->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (segment.p_vaddr > HIGHEST_ADDRESS ||
		    segment.p_memsz > HIGHEST_ADDRESS - segment.p_vaddr)
			return "it reaches past 1.5 GiB, which is too far for a jump to a stub";
		if (segment.p_flags & PF_X && segment.p_flags & PF_W)
			return "its code is writable, so it may change itself";
	}
	return NULL;
}

static const char *read_dynamic(struct code *code)
{
	const struct section *table = code_section_named(code, ".dynamic");
	Elf64_Dyn entry;

	for (size_t at = 0; table && at + sizeof entry <= table->size; at += sizeof entry) {
		memcpy(&entry, table->bytes + at, sizeof entry);
		if (entry.d_tag == DT_TEXTREL ||
		    (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
			return "the loader relocates its code; build it with -fPIC";
		if (entry.d_tag == DT_INIT || entry.d_tag == DT_FINI)
			code_mark(code, entry.d_un.d_ptr, MARK_OPEN);
		else if (entry.d_tag == DT_PLTGOT)
			code->got = entry.d_un.d_ptr;
	}
	return NULL;
}

static const char *find_text(struct code *code)
{
	uint64_t end = 0;

	EACH(section, code->sections) {
		if (section->start < end || section->start > HIGHEST_ADDRESS)
			return "its section headers are damaged";
		end = section->start + section->size;
		if (section->is_text && !code->high)
			code->low = section->start;
		if (section->is_text)
			code->high = end;
	}
	if (!code->high)
		return "it has no section headers that tell its code from its data";
	code->marks = allocate(code->high - code->low, sizeof *code->marks);
	return NULL;
}

const char *code_open(struct code *code, Elf *elf)
{
	const char *problem;

	*code = (struct code){ .elf = elf };
	if (!gelf_getehdr(elf, &code->header) ||
	    (code->header.e_type != ET_EXEC && code->header.e_type != ET_DYN))
		return "it is not a program or a shared library";
	if (code->header.e_machine != EM_X86_64 || gelf_getclass(elf) != ELFCLASS64)
		return "only x86-64 code can be counted without room at its functions' entries";
	ZydisDecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	code->brief_decoder = code->decoder;
	ZydisDecoderEnableMode(&code->brief_decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	read_sections(code);
	if ((problem = check_segments(code)) || (problem = find_text(code)))
		return problem;
	if (code_section_named(code, ".got"))
		code->got = code_section_named(code, ".got")->start;
	return read_dynamic(code);
}

void code_close(struct code *code)
{
	free(code->sections.items);
	free(code->marks);
	free(code->pieces.items);
	free(code->branches.items);
	free(code->try_ranges.items);
	free(code->strays.items);
	free(code->slots.items);
	free(code->pointers.items);
	free(code->slots_of_stubs.items);
	index_free(&code->plt_stubs);
	index_free(&code->taken_symbols);
}

bool code_is_hook(const char *name)
{
	return strcmp(name, "mcount") == 0 || strcmp(name, "_mcount") == 0 ||
	       strcmp(name, "__fentry__") == 0 || strcmp(name, "__libgmon_count") == 0;
}

const struct section *code_section_at(const struct code *code, uint64_t address)
{
	size_t rank = RANK(code->sections, address);
	const struct section *section = rank ? AT(code->sections, rank - 1) : NULL;

	return section && address - section->start < section->size ? section : NULL;
}

const struct section *code_section_named(const struct code *code, const char *name)
{
	EACH(section, code->sections)
		if (strcmp(section->name, name) == 0)
			return section;
	return NULL;
}

bool code_section_holds(const struct code *code, const char *name, const void *bytes, size_t size)
{
	EACH_SECTION(at, code->elf) {
		const Elf_Data *data = at.name && strcmp(at.name, name) == 0
					       ? elf_rawdata(at.section, NULL)
					       : NULL;

		if (data && data->d_buf && memmem(data->d_buf, data->d_size, bytes, size))
			return true;
	}
	return false;
}

const uint8_t *code_bytes(const struct code *code, uint64_t address, size_t *size)
{
	const struct section *section = code_section_at(code, address);

	*size = section ? section->start + section->size - address : 0;
	return section ? section->bytes + (address - section->start) : NULL;
}

bool code_number(const struct code *code, uint64_t address, size_t size, uint64_t *number)
{
	size_t room;
	const uint8_t *bytes = code_bytes(code, address, &room);

	*number = 0;
	if (bytes && room >= size)
		memcpy(number, bytes, size);
	return room >= size;
}

struct piece *code_piece_at(const struct code *code, uint64_t address)
{
	size_t rank = RANK(code->pieces, address);
	struct piece *piece = rank ? AT(code->pieces, rank - 1) : NULL;

	return piece && address < piece->end ? piece : NULL;
}

struct branch *code_branches_to(const struct code *code, uint64_t address)
{
	size_t rank = RANK(code->branches, (address << 32) - 1);

	return rank < code->branches.count ? AT(code->branches, rank) : NULL;
}
