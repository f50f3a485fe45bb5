#include "tool/elf/binary.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "tool/elf/places.h"
#include "tool/elf/section.h"
#include "tool/elf/section_walk.h"
#include "tool/util/file.h"
#include "tool/util/home.h"
#include "tool/util/parallel.h"
#include "tool/util/say.h"
#include "tool/util/text.h"

/* In libdwfl's terms: beside the binary, in .debug there, and under the system's directory. */
#define USUAL_DEBUG_PATH ":.debug:/usr/lib/debug"

/* The kernel adds this to the path of a mapped file that has been unlinked. */
#define DELETED " (deleted)"

#define NOT_ELF "it is not an ELF file"

/* ELFCOMPRESS_ZSTD, which elf.h has only since glibc 2.37. */
enum { COMPRESSED_WITH_ZSTD = 2 };

char *binary_hex(const void *bytes, size_t size)
{
	char *hex = allocate(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
	return hex;
}

enum { SUMMED_AT_ONCE = 4 * 1024 * 1024 };

struct sums {
	const uint8_t *bytes;
	size_t size;
	uLong *of_parts;
};

static size_t size_of_part(const struct sums *sums, size_t part)
{
	size_t left = sums->size - part * SUMMED_AT_ONCE;

	return left < SUMMED_AT_ONCE ? left : SUMMED_AT_ONCE;
}

static void sum_part(void *context, size_t part)
{
	const struct sums *sums = context;

	sums->of_parts[part] =
		crc32_z(0, sums->bytes + part * SUMMED_AT_ONCE, size_of_part(sums, part));
}

char *binary_content_identity(const void *bytes, size_t size)
{
	const size_t parts = (size + SUMMED_AT_ONCE - 1) / SUMMED_AT_ONCE;
	struct sums sums = { bytes, size, allocate(parts, sizeof *sums.of_parts) };
	uLong sum = 0;

	parallel_for(parts, sum_part, &sums);
	for (size_t i = 0; i < parts; i++)
		sum = crc32_combine(sum, sums.of_parts[i], (z_off_t)size_of_part(&sums, i));
	free(sums.of_parts);
	return format_string(BINARY_BY_CONTENT "%zx-%08lx", size, sum);
}

const char *binary_identity(struct binary *binary)
{
	if (binary->identity || !binary->main)
		return binary->identity ? binary->identity : "";

	const void *id = NULL;
	ssize_t id_size = dwelf_elf_gnu_build_id(binary->main, &id);
	size_t size = 0;
	const char *bytes = elf_rawfile(binary->main, &size);

	binary->identity = id_size > 0 ? binary_hex(id, (size_t)id_size)
				       : binary_content_identity(bytes, size);
	return binary->identity;
}

const char *binary_identity_like(struct binary *binary, const char *like)
{
	const void *id;

	if (!text_starts(like, BINARY_BY_CONTENT) && dwelf_elf_gnu_build_id(binary->main, &id) <= 0)
		return "";
	return binary_identity(binary);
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

char *binary_path_before_deletion(const char *path)
{
	return copy_string(path,
			   strlen(path) - (fnmatch("*" DELETED, path, 0) ? 0 : strlen(DELETED)));
}

static const char *open_file(struct binary *binary, const char *path)
{
	if (fnmatch("/memfd:*", path, 0) == 0 || fnmatch("/proc/*/fd/*", path, FNM_PATHNAME) == 0 ||
	    fnmatch("/dev/fd/*", path, 0) == 0)
		return "it was loaded from a memfd or another descriptor, which ended with the "
		       "process";

	char *name = binary_path_before_deletion(path);
	bool was_deleted = strcmp(name, path) != 0;
	int fd = file_open_regular(name, &binary->modified_ns);
	const char *problem = fd >= 0 || errno == EINVAL ? NOT_ELF : strerror(errno);

	free(name);
	binary->main = fd < 0 ? NULL : section_open_file(fd);
	return was_deleted ? "it was deleted while the program ran" : problem;
}

/* Returns NULL, or why BINARY's file is not to be used; OTHERWISE if it is no ELF file. */
static const char *check_file(struct binary *binary, const char *identity, const char *otherwise)
{
	if (!gelf_getehdr(binary->main, &binary->header))
		return otherwise;
	if (binary->header.e_type != ET_EXEC && binary->header.e_type != ET_DYN)
		return "it is an object file or a core dump, and not a linked program or library";
	if (binary->header.e_machine == EM_PPC64 && (binary->header.e_flags & EF_PPC64_ABI) != 2)
		return "it is for ppc64 ELFv1, whose symbols name function descriptors and not "
		       "code; use that system's gprof";
	if (*identity && strcmp(identity, binary_identity_like(binary, identity)) != 0)
		return "it has been rebuilt since the profile was made";
	return NULL;
}

/* The module's user data is the file that we have opened and checked. */
static int give_main_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			  char **path, Elf **elf)
{
	(void)module;
	(void)base;
	*path = format_string("%s", name);
	*elf = elf_begin(-1, ELF_C_READ_MMAP, *data);
	return -1;
}

/* With neither a build id nor a link, libdwfl would take any NAME.debug on trust. */
static int find_checked_debug_file(Dwfl_Module *module, void **data, const char *name,
				   Dwarf_Addr base, const char *path, const char *link,
				   GElf_Word checksum, char **found)
{
	const void *id;

	if (!link && dwelf_elf_gnu_build_id(*data, &id) <= 0)
		return -1;
	return dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
}

static char *make_debug_path(void)
{
	if (!places_debug_directory)
		return format_string(USUAL_DEBUG_PATH);

	/* libdwfl looks by build id only under absolute directories. */
	char *directory = realpath(places_debug_directory, NULL), *path;

	if (!directory || strchr(directory, ':')) {
		say("cannot use --debug-dir %s: %s", places_debug_directory,
		    directory ? "libdwfl takes the colon in its path for a separator"
			      : strerror(errno));
		path = format_string(USUAL_DEBUG_PATH);
	} else {
		path = format_string("%s:" USUAL_DEBUG_PATH, directory);
	}
	free(directory);
	return path;
}

static Dwfl_Module *begin_session(Dwfl **session, const char *path)
{
	static char *debug_path;
	static const Dwfl_Callbacks callbacks = { .find_elf = give_main_file,
						  .find_debuginfo = find_checked_debug_file,
						  .debuginfo_path = &debug_path };

	if (!debug_path)
		debug_path = make_debug_path();
	home_guard_downloads();
	*session = allocated(dwfl_begin(&callbacks));
	return allocated(dwfl_report_module(*session, path, 0, 0));
}

/*
 * The debug file of a binary that is gone, or NULL.  libdwfl's search leaves in the module a file
 * whose descriptor it has not noted, and dwfl_end() would close 0 for it; so the session is kept.
 */
static Elf *find_by_build_id(const char *path, const char *hex)
{
	static LIST(Dwfl *) sessions;
	uint8_t id[64];
	size_t size = strlen(hex) / 2;
	char *found = NULL;

	if (size < 2 || size > sizeof id || hex[strspn(hex, "0123456789abcdef")])
		return NULL;
	for (size_t i = 0; i < size; i++)
		id[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	PUSH(sessions, NULL);

	Dwfl_Module *module = begin_session(LAST(sessions), path);

	dwfl_module_report_build_id(module, id, size, 0);

	int fd = dwfl_standard_find_debuginfo(module, NULL, path, 0, NULL, NULL, 0, &found);

	free(found);
	return fd < 0 ? NULL : section_open_file(fd);
}

/* The main file has been read, or else PROBLEM says why not. */
static const char *finish_opening(struct binary *binary, const char *path, const char *identity,
				  const char *problem)
{
	void **data;

	problem = check_file(binary, identity, problem);
	if (problem) {
		binary_close(binary);
		*binary = (struct binary){ .main = find_by_build_id(path, identity) };
		if (!gelf_getehdr(binary->main, &binary->header))
			return problem;
	} else {
		binary->code = binary->main;
	}

	/* A debug link is relative to the file itself, and not to a symbolic link to it. */
	char *real = realpath(path, NULL);

	binary->knowledge = KNOWS_EXPORTS;
	binary->source.path = pool_add(&binary->source.strings, real ? real : path);
	binary->module = begin_session(&binary->session, binary->source.path);
	dwfl_module_info(binary->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = binary->main;
	dwfl_report_end(binary->session, NULL, NULL);
	free(real);
	return problem;
}

const char *binary_open(struct binary *binary, const char *path, const char *identity)
{
	const char *problem = "it is not there";

	elf_version(EV_CURRENT);
	*binary = (struct binary){ 0 };
	if (strcmp(path, "linux-vdso.so.1") == 0)
		binary->main = open_own_vdso();
	else
		problem = open_file(binary, path);
	return finish_opening(binary, path, identity, problem);
}

const char *binary_open_descriptor(struct binary *binary, int fd, const char *path,
				   const char *identity)
{
	struct stat status = { 0 };

	elf_version(EV_CURRENT);
	fstat(fd, &status);
	*binary = (struct binary){ .main = section_open_file(dup(fd)),
				   .modified_ns = file_modified_ns(&status) };
	return finish_opening(binary, path, identity, NOT_ELF);
}

bool binary_is_at(const char *path, const char *identity)
{
	struct binary binary = { 0 };

	elf_version(EV_CURRENT);

	bool is_there = !check_file(&binary, identity, open_file(&binary, path));

	binary_close(&binary);
	return is_there;
}

void binary_close(struct binary *binary)
{
	source_free(&binary->source);
	dwfl_end(binary->session);
	elf_end(binary->main);
	EACH(excerpt, binary->excerpts.code)
		free(excerpt->bytes);
	free(binary->excerpts.code.items);
	free(binary->excerpts.symbols.items);
	free(binary->identity);
}

static bool has_symbol_table(Elf *elf)
{
	EACH_SECTION(at, elf)
		if (at.header.sh_type == SHT_SYMTAB)
			return true;
	return false;
}

Elf *binary_debug_symbols(struct binary *binary)
{
	/* libdwfl looks no further than a file that has its own. */
	int count = binary->module && !binary->debug && !has_symbol_table(binary->main)
			    ? dwfl_module_getsymtab(binary->module)
			    : 0;
	GElf_Sym symbol;
	GElf_Addr address;
	Elf *elf;

	/* libdwfl tells which files it chose only symbol by symbol. */
	for (int i = count; !binary->debug && i-- > 0;)
		if (dwfl_module_getsym_info(binary->module, i, &symbol, &address, NULL, &elf,
					    NULL) &&
		    elf != binary->main)
			binary->debug = elf;
	return binary->debug;
}

struct source *binary_lines(struct binary *binary)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = binary->module && !binary->has_tried_dwarf
			       ? dwfl_module_getdwarf(binary->module, &bias)
			       : NULL;

	binary->has_tried_dwarf = true;
	if (dwarf && source_read_units(&binary->source, dwarf))
		binary->knowledge = KNOWS_LINES;
	if (dwarf && dwarf_getelf(dwarf) != binary->main)
		binary->debug = dwarf_getelf(dwarf);
	return &binary->source;
}

static bool has_unreadable_zstd(Elf *elf)
{
	GElf_Chdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_WITH_ZSTD &&
		    elf_compress(section, 0, 0) < 0)
			return true;
	return false;
}

const char *binary_debug_problem(struct binary *binary)
{
	binary_lines(binary);
	if (has_unreadable_zstd(binary->main) || has_unreadable_zstd(binary_debug_symbols(binary)))
		return "its debug sections are compressed with zstd, which this elfutils cannot "
		       "read; link with --compress-debug-sections=zlib, or run 'objcopy "
		       "--decompress-debug-sections' on it";
	return NULL;
}

static const uint8_t *excerpt_bytes(const struct excerpts *excerpts, uint64_t address,
				    uint64_t size)
{
	size_t rank = RANK(excerpts->code, address);
	const struct excerpt *excerpt = rank ? AT(excerpts->code, rank - 1) : NULL;
	uint64_t offset = excerpt ? address - excerpt->start : 0;

	return excerpt && offset < excerpt->size && size <= excerpt->size - offset
		       ? excerpt->bytes + offset
		       : NULL;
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
	return excerpt_bytes(&binary->excerpts, address, size);
}

bool binary_find_segment(const struct binary *binary, uint32_t type, GElf_Phdr *segment)
{
	for (int i = 0; binary->code && gelf_getphdr(binary->code, i, segment); i++)
		if (segment->p_type == type)
			return true;
	return false;
}

const char *binary_source(struct binary *binary, uint64_t address, int *line)
{
	struct code_span span = source_at(binary_lines(binary), address);

	*line = span.line.number;
	return span.line.file;
}
