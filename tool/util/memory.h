/* Allocating.  Running out of memory ends the command with a message. */
#ifndef TOOL_UTIL_MEMORY_H
#define TOOL_UTIL_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* MEMORY, which a library function has returned, unless that is NULL. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

char *copy_string(const void *bytes, size_t size) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *format_list(const char *format, va_list arguments) __attribute__((returns_nonnull));

/* As in "1,234,567". */
char *format_grouped(uint64_t number) __attribute__((returns_nonnull));

/* Add to the allocated *STRING, with SEPARATOR between unless that was empty. */
void append_string(char **string, const char *separator, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
