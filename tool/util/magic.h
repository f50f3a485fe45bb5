/* Telling what a file is by its first bytes. */
#ifndef TOOL_UTIL_MAGIC_H
#define TOOL_UTIL_MAGIC_H

#include <stdbool.h>

/* Whether PATH is a regular file that begins with MAGIC, which has at most 16 bytes. */
bool magic_begins(const char *path, const char *magic);

#endif
