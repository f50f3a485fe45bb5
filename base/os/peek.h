/*
 * Reading memory that may not be there, without faulting.  Signal-safe and without locks.  The
 * kernel is asked first and the read comes after, so no other thread may unmap a page in between.
 */
#ifndef BASE_OS_PEEK_H
#define BASE_OS_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PEEK_REMEMBERED = 32 };

/* Pages found readable.  Start from all zeros, and keep one no longer than a single task. */
struct peek {
	uintptr_t readable[PEEK_REMEMBERED];
};

bool peek_readable(struct peek *peek, uintptr_t address, size_t size);

bool peek_copy(struct peek *peek, uintptr_t address, void *to, size_t size);

/* Whether all of STRING, its terminator included, can be read. */
bool peek_string(struct peek *peek, const char *string);

#endif
