/* An ELF file with its debug information, or those parts of one that were saved with a profile. */
#ifndef TOOL_ELF_BINARY_H
#define TOOL_ELF_BINARY_H

#include <elfutils/libdwfl.h>
#include <gelf.h>

#include "tool/elf/source.h"

struct symbol {
	uint64_t start, end;
	const char *name;   /* as in the file; NULL if it has been stripped */
	const char *others; /* names for symbols_folded_into(), a line each; or NULL */
	const char *file;   /* the source file that the symbol table gives a static one, or NULL */
	bool is_plt_stub;   /* for the function of that name */
	bool is_global, is_weak, is_sized;
	bool is_old_version;
	bool lacks_unwind_entry;
	uint32_t function; /* for the caller's use; starts as NONE */
};

typedef LIST(struct symbol) symbol_list;

struct excerpt {
	uint64_t start, size;
	uint8_t *bytes;
};

/* What stands in for the file where there is none. */
struct excerpts {
	symbol_list symbols;
	LIST(struct excerpt) code; /* in order of address */
};

/* How much is known of a binary's code, from least to most. */
enum knowledge { KNOWS_NOTHING, KNOWS_EXPORTS, KNOWS_SYMBOLS, KNOWS_LINES };

struct binary {
	Elf *code; /* NULL if it is missing or is not the one that ran */
	GElf_Ehdr header;
	uint64_t modified_ns;	  /* since 1970 */
	enum knowledge knowledge; /* as far as the symbols and lines have been asked for */
	char *identity;
	struct excerpts excerpts;
	struct source source;

	Dwfl *session;
	Dwfl_Module *module;
	Elf *main;  /* the code, or for want of it the debug file */
	Elf *debug; /* the debug file or MiniDebugInfo, once it has been asked for; or NULL */
	bool has_tried_dwarf;
};

/* Begins the identity of a file that has no build id. */
#define BINARY_BY_CONTENT "content-"

/*
 * Open the file at PATH, which must have IDENTITY unless that is empty.  Returns NULL, or what is
 * wrong; BINARY is usable either way, with whatever could be found.
 */
const char *binary_open(struct binary *binary, const char *path, const char *identity);
void binary_close(struct binary *binary);

/* The same for the file that was at PATH and is open as FD, which stays open. */
const char *binary_open_descriptor(struct binary *binary, int fd, const char *path,
				   const char *identity);

/* PATH without the mark that the kernel gives a deleted file, allocated. */
char *binary_path_before_deletion(const char *path);

/* Whether binary_open() would take the file itself. */
bool binary_is_at(const char *path, const char *identity);

/* Its build id in hex, or for want of one a checksum of the file.  Empty if there is no file. */
const char *binary_identity(struct binary *binary);

/* The same, but empty if that is not of the kind that LIKE is, since a checksum reads all of it. */
const char *binary_identity_like(struct binary *binary, const char *like);

/* The identity of a file of SIZE BYTES that has no build id, allocated. */
char *binary_content_identity(const void *bytes, size_t size);

/* Look for the file with the fullest symbol table.  Returns it, or NULL if that is the main one. */
Elf *binary_debug_symbols(struct binary *binary);

/* Its lines and inlined functions, looking for a debug file at the first call. */
struct source *binary_lines(struct binary *binary);

/* NULL, or why the debug information that it has cannot be read. */
const char *binary_debug_problem(struct binary *binary);

/* The SIZE bytes that are loaded at ADDRESS, or NULL. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t size);

bool binary_find_segment(const struct binary *binary, uint32_t type, GElf_Phdr *segment);

/* The innermost source file of ADDRESS, with its *LINE; NULL if it has no debug information. */
const char *binary_source(struct binary *binary, uint64_t address, int *line);

/* SIZE BYTES in hex, allocated. */
char *binary_hex(const void *bytes, size_t size);

#endif
