/* An ELF file, and its separate debug file if one can be found. */
#ifndef TOOL_ELF_BINARY_H
#define TOOL_ELF_BINARY_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "tool/util/list.h"

struct binary {
	Elf *code;  /* NULL if it is missing or is not the one that ran */
	Elf *debug; /* or NULL */
	GElf_Ehdr header;
	Dwarf *dwarf;
	bool has_tried_dwarf;
	LIST(struct unit_range) units;
};

/* Where debug files are looked for before /usr/lib/debug, or NULL. */
extern const char *binary_debug_directory;

/*
 * Open the file at PATH, which must have BUILD_ID, in hex, unless that is empty.  Returns NULL, or
 * what is wrong; BINARY is usable either way, with whatever could be found.
 */
const char *binary_open(struct binary *binary, const char *path, const char *build_id);
void binary_close(struct binary *binary);

/* The SIZE bytes that are loaded at ADDRESS, or NULL. */
const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t size);

bool binary_find_segment(const struct binary *binary, uint32_t type, GElf_Phdr *segment);

/* The source file of ADDRESS, with its *LINE; NULL if there is no debug information for it. */
const char *binary_source(struct binary *binary, uint64_t address, int *line);

/* SIZE BYTES in hex, allocated. */
char *binary_hex(const void *bytes, size_t size);

#endif
