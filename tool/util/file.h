/* Opening a path that a profile names, which may by now be anything, such as a pipe. */
#ifndef TOOL_UTIL_FILE_H
#define TOOL_UTIL_FILE_H

#include <stddef.h>
#include <stdint.h>

/* A descriptor, with the time of the last write; or -1 with errno, EINVAL if it is not regular. */
int file_open_regular(const char *path, uint64_t *modified_ns);

/* The same for the whole of the file, allocated, with a zero after its *SIZE bytes; or NULL. */
char *file_read_regular(const char *path, size_t *size, uint64_t *modified_ns);

#endif
