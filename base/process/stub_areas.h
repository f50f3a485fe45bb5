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

/* Timed calls return to these.  Each stands for the address with its position in TRUE_RETURNS. */
extern struct trampolines {
	uintptr_t start, size, size_bits;
	const _Atomic uintptr_t *true_returns;
} stub_areas_trampolines;

/* RETURN_ADDRESS, or what it stands for if it is a trampoline. */
static inline uintptr_t stub_areas_true_return(uintptr_t return_address)
{
	const struct trampolines *all = &stub_areas_trampolines;
	const uintptr_t offset = return_address - all->start;

	return offset < all->size ? all->true_returns[offset >> all->size_bits] : return_address;
}

#endif
