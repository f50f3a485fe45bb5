/* Zeroed memory straight from the kernel.  Signal-safe; sizes need not be whole pages. */
#ifndef BASE_OS_PAGES_H
#define BASE_OS_PAGES_H

#include <stddef.h>

/* Returns NULL if there is none to be had. */
void *pages_map(size_t size);

/* The same for memory that will all be touched, which is cheaper to fault in at once. */
void *pages_map_resident(size_t size);

/* Grow PAGES, which may be NULL and may move.  On failure returns NULL and leaves them whole. */
void *pages_grow(void *pages, size_t size, size_t new_size);

void pages_unmap(void *pages, size_t size);

/* Give the memory back but keep the addresses, which then read as zero. */
void pages_discard(void *pages, size_t size);

#endif
