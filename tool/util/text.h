/* Small questions about strings. */
#ifndef TOOL_UTIL_TEXT_H
#define TOOL_UTIL_TEXT_H

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static inline bool text_starts(const char *text, const char *prefix)
{
	/* The first letter spares most calls, for those who try each place in a long name. */
	return (!*prefix || *text == *prefix) && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether LETTER can be part of an identifier. */
static inline bool text_is_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

/* Whether a compiler has added MARK, such as ".cold", to SYMBOL: at its end, or with a number. */
static inline bool text_has_mark(const char *symbol, const char *mark)
{
	for (const char *at = symbol; (at = strstr(at, mark));) {
		at += strlen(mark);
		if (!*at || (*at == '.' && isdigit((unsigned char)at[1])))
			return true;
	}
	return false;
}

#endif
