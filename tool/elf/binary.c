#include "tool/elf/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/crc32.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

const char *binary_debug_directory;

char *binary_hex(const void *bytes, size_t size)
{
	char *hex = allocate(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return hex;
}

static char *build_id_of(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return binary_hex(bytes, size > 0 ? (size_t)size : 0);
}

/* The kernel's library is in no file, but this process has it too. */
static Elf *open_own_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	static char *copy;

	if (!header)
		return NULL;

	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	if (!copy)
		copy = copy_string(header, size);
	return elf_memory(copy, size);
}

static Elf *open_file(const char *path, const char **problem)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	Elf *elf = NULL;

	*problem = fd < 0 ? strerror(errno) : "it is not an ELF file";
	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);
	if (fd >= 0)
		close(fd);
	return elf;
}

static Elf *open_matching(const char *path, const char *build_id, const char **problem)
{
	GElf_Ehdr header;
	Elf *elf =
		strcmp(path, "linux-vdso.so.1") == 0 ? open_own_vdso() : open_file(path, problem);

	if (elf && gelf_getehdr(elf, &header)) {
		char *found = build_id_of(elf);
		bool matches = !*build_id || strcmp(found, build_id) == 0;

		free(found);
		*problem = matches ? NULL : "it has been rebuilt since the profile was made";
		if (matches)
			return elf;
	}
	elf_end(elf);
	return NULL;
}

/* What a debug file must match: the build id, or for want of one the checksum in the link. */
struct identity {
	const char *build_id;
	GElf_Word checksum;
};

static bool has_checksum(Elf *elf, GElf_Word checksum)
{
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);

	return bytes && crc32_of((const uint8_t *)bytes, size) == checksum;
}

/* Takes PATH. */
static void try_debug_file(struct binary *binary, char *path, struct identity identity)
{
	const char *ignored;
	Elf *elf = binary->debug ? NULL : open_matching(path, identity.build_id, &ignored);

	if (elf && (*identity.build_id || has_checksum(elf, identity.checksum)))
		binary->debug = elf;
	else
		elf_end(elf);
	free(path);
}

static void find_debug_file(struct binary *binary, const char *path, const char *build_id)
{
	const char *roots[] = { binary_debug_directory, SYSTEM_DEBUG_DIRECTORY };
	const char *name = basename(path);
	int directory = (int)(name - path);
	struct identity identity = { .build_id = build_id };
	const char *link =
		binary->code ? dwelf_elf_gnu_debuglink(binary->code, &identity.checksum) : NULL;

	for (size_t i = 0; i < COUNT_OF(roots) && strlen(build_id) > 2; i++)
		if (roots[i])
			try_debug_file(binary,
				       format_string("%s/.build-id/%.2s/%s.debug", roots[i],
						     build_id, build_id + 2),
				       identity);
	if (!link)
		return;
	/* A link may have the binary's own name, and the binary has the right build id. */
	if (strcmp(link, name) != 0)
		try_debug_file(binary, format_string("%.*s%s", directory, path, link), identity);
	try_debug_file(binary, format_string("%.*s.debug/%s", directory, path, link), identity);
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (roots[i])
			try_debug_file(
				binary,
				format_string("%s/%.*s%s", roots[i], i ? directory : 0, path, link),
				identity);
}

const char *binary_open(struct binary *binary, const char *path, const char *build_id)
{
	const char *problem = "it is not there";

	elf_version(EV_CURRENT);
	*binary = (struct binary){ .code = open_matching(path, build_id, &problem) };

	char *own_id = binary->code ? build_id_of(binary->code) : NULL;

	find_debug_file(binary, path, own_id ? own_id : build_id);
	free(own_id);
	gelf_getehdr(binary->code ? binary->code : binary->debug, &binary->header);
	return problem;
}

void binary_close(struct binary *binary)
{
	dwarf_end(binary->dwarf);
	elf_end(binary->code);
	elf_end(binary->debug);
	free(binary->units.items);
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t size)
{
	size_t file_size = 0;
	const char *file = binary->code ? elf_rawfile(binary->code, &file_size) : NULL;
	GElf_Phdr segment;

	for (int i = 0; file && gelf_getphdr(binary->code, i, &segment); i++) {
		uint64_t offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && segment.p_offset <= file_size &&
		    segment.p_filesz <= file_size - segment.p_offset && offset < segment.p_filesz &&
		    size <= segment.p_filesz - offset)
			return (const uint8_t *)file + segment.p_offset + offset;
	}
	return NULL;
}

bool binary_find_segment(const struct binary *binary, uint32_t type, GElf_Phdr *segment)
{
	for (int i = 0; binary->code && gelf_getphdr(binary->code, i, segment); i++)
		if (segment->p_type == type)
			return true;
	return false;
}

/* Not dwarf_addrdie(): that needs .debug_aranges, which clang does not write. */
static void index_units(struct binary *binary)
{
	Dwarf_CU *next = NULL;
	Dwarf_Die unit;

	binary->has_tried_dwarf = true;
	if (binary->debug)
		binary->dwarf = dwarf_begin_elf(binary->debug, DWARF_C_READ, NULL);
	if (!binary->dwarf && binary->code)
		binary->dwarf = dwarf_begin_elf(binary->code, DWARF_C_READ, NULL);
	while (binary->dwarf &&
	       dwarf_get_units(binary->dwarf, next, &next, NULL, NULL, &unit, NULL) == 0) {
		Dwarf_Addr base, start, end;

		for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &base, &start, &end)) > 0;)
			if (start)
				PUSH(binary->units, (struct unit_range){ start, end, unit });
	}
	SORT_BY_KEY(binary->units);
}

const char *binary_source(struct binary *binary, uint64_t address, int *line)
{
	if (!binary->has_tried_dwarf)
		index_units(binary);

	size_t rank = RANK(binary->units, address);
	struct unit_range *range = rank ? &binary->units.items[rank - 1] : NULL;
	Dwarf_Line *row =
		range && address < range->end ? dwarf_getsrc_die(&range->unit, address) : NULL;

	*line = 0;
	return row && dwarf_lineno(row, line) == 0 ? dwarf_linesrc(row, NULL, NULL) : NULL;
}
