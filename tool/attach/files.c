#include "tool/attach/files.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "tool/elf/kept.h"
#include "tool/elf/machine.h"
#include "tool/elf/section_walk.h"
#include "tool/elf/symbols.h"
#include "tool/util/file.h"
#include "tool/util/text.h"

enum { LARGEST_COPY = 256 << 20, MOST_BYTES_TO_EXIT = 8 };

static LIST(struct code_file *) files;
static struct index keys;		/* a path within an inode */
static LIST(struct code_file *) latest; /* by key */

/* Takes PATH.  Unless INODE is 0, the file must have it. */
static int open_as(char *path, uint64_t inode)
{
	int fd = file_open_regular(path, &(uint64_t){ 0 });
	struct stat status;

	free(path);
	if (fd < 0 || !inode || (fstat(fd, &status) == 0 && status.st_ino == inode))
		return fd;
	close(fd);
	return -1;
}

/* The loader adds the bias to these in memory, and the sections' table is not loaded at all. */
static void undo_loading(uint8_t *bytes, size_t size, uint64_t start)
{
	ElfW(Ehdr) *header = (void *)bytes;
	const ElfW(Phdr) *segments = (void *)(bytes + header->e_phoff);

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	if (header->e_type != ET_DYN || header->e_phoff > size ||
	    header->e_phnum * sizeof *segments > size - header->e_phoff)
		return;
	for (const ElfW(Phdr) *at = segments; at < segments + header->e_phnum; at++) {
		if (at->p_type != PT_DYNAMIC || at->p_offset > size ||
		    at->p_filesz > size - at->p_offset)
			continue;
		for (size_t i = 0; i < at->p_filesz / sizeof(ElfW(Dyn)); i++) {
			ElfW(Dyn) *entry = (ElfW(Dyn) *)(bytes + at->p_offset) + i;

			if (entry->d_un.d_ptr >= start)
				entry->d_un.d_ptr -= start;
		}
	}
}

/* Only root may open a deleted library, but whoever may trace the process can read its pages. */
static int copy_from_memory(pid_t tid, uint64_t inode)
{
	mapping_list mappings = proc_mappings(tid);
	char *name = format_string("/proc/%d/mem", tid);
	int memory = open(name, O_RDONLY | O_CLOEXEC), fd = -1;
	size_t size = sizeof(ElfW(Ehdr));
	uint64_t start = 0;

	/* Reading a page of shared memory would make the process allocate it. */
	EACH(mapping, mappings) {
		char magic[SELFMAG] = "";

		if (mapping->inode != inode)
			continue;
		if (!start && mapping->offset == 0 &&
		    pread(memory, magic, SELFMAG, (off_t)mapping->start) > 0 &&
		    memcmp(magic, ELFMAG, SELFMAG) == 0)
			start = mapping->start;
		if (mapping->offset + mapping->end - mapping->start > size)
			size = mapping->offset + mapping->end - mapping->start;
	}

	uint8_t *bytes = allocate(start ? size : 0, 1);

	if (start && (fd = memfd_create("", MFD_CLOEXEC)) >= 0) {
		EACH(mapping, mappings)
			if (mapping->inode == inode)
				(void)!pread(memory, bytes + mapping->offset,
					     mapping->end - mapping->start, (off_t)mapping->start);
		undo_loading(bytes, size, start);
		(void)!write(fd, bytes, size);
		/* A file that is newer than the profile would be taken for a later build. */
		futimens(fd, (const struct timespec[2]){ { 0 } });
	}
	if (memory >= 0)
		close(memory);
	free(bytes);
	free(name);
	proc_mappings_free(&mappings);
	return fd;
}

/* The path may be a container's, or another file's by now; and the process may be gone. */
static int open_mapped(pid_t tid, const struct proc_mapping *mapping, bool is_deleted)
{
	const uint64_t inode = mapping->inode;
	int fd = open_as(format_string("/proc/%d/root%s", tid, mapping->path), inode);

	if (fd < 0)
		fd = open_as(format_string("%s", mapping->path), inode);
	if (fd < 0)
		fd = open_as(format_string("/proc/%d/exe", tid), inode);
	if (fd < 0)
		fd = open_as(format_string("/proc/%d/map_files/%lx-%lx", tid, mapping->start,
					   mapping->end),
			     0);
	/* On an overlay file system, a mapping can have the inode of the layer below. */
	if (fd < 0 && !is_deleted)
		fd = open_as(format_string("/proc/%d/root%s", tid, mapping->path), 0);
	return fd < 0 ? copy_from_memory(tid, inode) : fd;
}

/* Takes FD.  A user's own file may be written over meanwhile; the system's are replaced. */
static int private_copy(int fd, const char *path)
{
	struct stat status;
	int copy = fstat(fd, &status) == 0 && status.st_size <= LARGEST_COPY &&
				   !text_starts(path, "/usr/") && !text_starts(path, "/lib")
			   ? memfd_create("", MFD_CLOEXEC)
			   : -1;
	off_t copied = 0;

	if (copy < 0)
		return fd;
	while (sendfile(copy, fd, &copied, LARGEST_COPY) > 0)
		continue;
	futimens(copy, (const struct timespec[]){ status.st_mtim, status.st_mtim });
	close(copied < status.st_size ? copy : fd);
	return copied < status.st_size ? fd : copy;
}

static void read_headers(struct code_file *file)
{
	GElf_Phdr segment;

	EACH_SECTION(at, file->binary.code)
		file->is_go |= at.name && strcmp(at.name, ".go.buildinfo") == 0;
	for (int i = 0; file->binary.code && gelf_getphdr(file->binary.code, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		/* As libdwfl reckons a module's start. */
		if (!file->high)
			file->low = segment.p_vaddr & -segment.p_align;
		file->high = segment.p_vaddr + segment.p_memsz;
		if (segment.p_flags & PF_X)
			file->text_high = file->high;
	}
}

static struct code_file *open_file(pid_t tid, const struct proc_mapping *mapping)
{
	struct code_file *file = allocate(1, sizeof *file);

	if (mapping->inode) {
		file->path = binary_path_before_deletion(mapping->path);

		int fd = open_mapped(tid, mapping, strcmp(file->path, mapping->path) != 0);
		char magic[SELFMAG] = "";

		if (pread(fd, magic, SELFMAG, 0) > 0 && memcmp(magic, ELFMAG, SELFMAG) == 0)
			fd = private_copy(fd, file->path);
		if (fd >= 0 && !binary_open_descriptor(&file->binary, fd, file->path, ""))
			kept_add_name(kept_add(fd), file->path);
		else if (fd >= 0)
			close(fd);
	} else {
		file->path = format_string("linux-vdso.so.1");
		binary_open(&file->binary, file->path, "");
	}
	read_headers(file);
	PUSH(files, file);
	return file;
}

static bool was_written_over(const struct code_file *file, const struct proc_mapping *mapping)
{
	struct stat status;

	return file->binary.code && stat(mapping->path, &status) == 0 &&
	       status.st_ino == mapping->inode &&
	       file_modified_ns(&status) != file->binary.modified_ns;
}

struct code_file *files_find(pid_t tid, const struct proc_mapping *mapping)
{
	/* Shared memory has a name like a file's. */
	if (mapping->inode
		    ? text_starts(mapping->path, "/dev/zero") || text_starts(mapping->path, "/SYSV")
		    : strcmp(mapping->path, "[vdso]") != 0)
		return NULL;

	struct code_file **file =
		AT_OR_PUSH(latest, index_add_string(&keys, (uint32_t)mapping->inode, mapping->path),
			   open_file(tid, mapping));

	if (was_written_over(*file, mapping))
		*file = open_file(tid, mapping);
	return (*file)->binary.code || !text_starts(mapping->path, "/memfd:") ? *file : NULL;
}

uint64_t files_bias(const struct code_file *file, const struct proc_mapping *mapping)
{
	const uint64_t start_of_file = mapping->start - mapping->offset;
	GElf_Phdr segment;

	for (int i = 0; file->binary.code && gelf_getphdr(file->binary.code, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    mapping->offset < segment.p_offset + segment.p_filesz)
			return start_of_file + segment.p_offset - segment.p_vaddr;
	return start_of_file;
}

const struct symbol *files_symbol_at(struct code_file *file, uint64_t address)
{
	if (!file->symbols.items)
		file->symbols = symbols_read(&file->binary);
	return symbols_find(&file->symbols, address);
}

const struct symbol *files_called_before(struct code_file *file, uint64_t return_address)
{
	const uint8_t *call = binary_bytes(&file->binary, return_address - LONGEST_DIRECT_CALL,
					   LONGEST_DIRECT_CALL);
	uint64_t target;

	if (!call ||
	    !machine_call_target(file->binary.header.e_machine, call, return_address, &target))
		return NULL;

	const struct symbol *symbol = files_symbol_at(file, target);

	return symbol && symbol->start == target ? symbol : NULL;
}

static bool is_one_of(const struct symbol *symbol, const char *const *names)
{
	for (; symbol && symbol->name && *names; names++)
		if (text_starts(symbol->name, *names) &&
		    (!symbol->name[strlen(*names)] ||
		     strcmp(symbol->name + strlen(*names), ".abi0") == 0))
			return true;
	return false;
}

bool files_switches_stacks(struct code_file *file, uint64_t address)
{
	static const char *const names[] = { "runtime.mcall", "runtime.morestack",
					     "runtime.systemstack", "runtime.asmcgocall", NULL };

	return file && file->is_go && is_one_of(files_symbol_at(file, address), names);
}

/* musl's callers of main() and of a thread's function are static, but they call an exit at once. */
bool files_is_outermost(struct code_file *file, uint64_t address)
{
	static const char *const starts[] = {
		"_start",	  "__clone", "runtime.goexit", "runtime.mstart", "runtime.mcall",
		"runtime.rt0_go", NULL
	};
	static const char *const exits[] = { "exit", "pthread_exit", "__pthread_exit", NULL };
	bool is = is_one_of(files_symbol_at(file, address), starts);

	for (uint64_t end = address + 2; !is && end <= address + 1 + MOST_BYTES_TO_EXIT; end++)
		is = is_one_of(files_called_before(file, end), exits);
	return is;
}

void files_free(void)
{
	EACH(file, files) {
		binary_close(&(*file)->binary);
		free((*file)->symbols.items);
		free((*file)->path);
		free(*file);
	}
	free(files.items);
	free(latest.items);
	index_free(&keys);
}
