/* Small questions about strings. */
#ifndef TOOL_UTIL_TEXT_H
#define TOOL_UTIL_TEXT_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static inline bool text_starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether LETTER can be part of an identifier. */
static inline bool text_is_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

#endif
