/* Where a loaded ELF object lies, read from its program headers in memory. */
#ifndef BASE_LAYOUT_H
#define BASE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_BUILD_ID = 64 };

/* Addresses are run-time ones: subtract the bias for those in the file. */
struct layout {
	uintptr_t bias;
	uintptr_t start, end;
	uintptr_t first_segment_end;
	uintptr_t text_end;
	/* In _start, or in a library's _init: it stands for every caller outside the object. */
	uintptr_t stand_in;
	bool has_unwind_index;
	size_t build_id_size;
	uint8_t build_id[LONGEST_BUILD_ID];
};

static inline bool layout_contains(const struct layout *layout, uintptr_t address)
{
	return address >= layout->start && address < layout->end;
}

/* Describe the object that holds ADDRESS, or else the executable.  Takes the loader's lock. */
void layout_find(uintptr_t address, struct layout *layout);

/* Describe the library whose ELF header is at HEADER.  Signal-safe; false if it is not there. */
bool layout_read(uintptr_t header, uintptr_t bias, struct layout *layout);

/* The bytes of thread-local storage that the loaded objects need.  Takes the loader's lock. */
size_t layout_tls_size(void);

#endif
