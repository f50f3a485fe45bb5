/* Where the stubs of patched code lie, so that a sample can be told to have hit one.  Signal-safe.
 */
#ifndef BASE_PROCESS_STUB_AREAS_H
#define BASE_PROCESS_STUB_AREAS_H

#include <stddef.h>
#include <stdint.h>

struct stub_area {
	const struct stub_area *next;
	uintptr_t start;
	size_t size;
	/* A bit for each of the first bytes, set where the program's own instructions were moved.
	 */
	const uint8_t *moved;
	size_t moved_size;
};

enum stub_part { STUB_NONE, STUB_COUNTING, STUB_MOVED_CODE };

/* AREA must last.  One thread at a time may call this. */
void stub_areas_add(struct stub_area *area);

enum stub_part stub_areas_part_at(uintptr_t pc);

#endif
