/* Building strings in a fixed buffer, without stdio.  Signal-safe. */
#ifndef BASE_UTIL_TEXT_H
#define BASE_UTIL_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
	char *string; /* always terminated */
	size_t length;
	size_t capacity;
	bool cut_short;
};

#define TEXT_IN(array) text_start(array, sizeof(array))
#define TEXT_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

struct text text_start(char *buffer, size_t capacity);

void text_add_bytes(struct text *text, const char *bytes, size_t size);

/* Append as printf() would.  Knows %s, %d, %ld, %lu and %%. */
void text_add(struct text *text, const char *format, ...) TEXT_FORMAT(2);
void text_add_list(struct text *text, const char *format, va_list arguments);

/* Append NS as seconds, to three places. */
void text_add_seconds(struct text *text, int64_t ns);

/* Read the number in BASE (10 or 16) at *CURSOR, and move past it.  Saturates. */
uint64_t text_take_number(const char **cursor, unsigned base);

/* What follows PATH's last slash. */
const char *text_base_name(const char *path);

#endif
