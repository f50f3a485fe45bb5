/*
 * Changing the program's code in memory.  The kernel does the writing, through /proc, so no page is
 * ever writable and executable, or left without the right to run if the kernel refuses.
 */
#ifndef MCOUNT_PATCH_TEXT_WRITER_H
#define MCOUNT_PATCH_TEXT_WRITER_H

#include "mcount/patch/patched.h"

struct text_writer {
	int fd, error;
	uintptr_t start; /* of the changed copy in the buffer */
	size_t used;
	uint8_t *buffer;
};

/* Returns false, with MODULE's problem set, if its code cannot be written. */
bool text_writer_try(struct patched *module);

void text_writer_open(struct text_writer *writer);

/* Changes take effect in order.  After one has failed, no more are made. */
void text_writer_put(struct text_writer *writer, uintptr_t address, const void *bytes, size_t size);

/* Returns as text_writer_try() does. */
bool text_writer_close(struct text_writer *writer, struct patched *module);

#endif
