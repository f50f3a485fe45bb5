/* Shorthands for detail_put(), for items whose numbers and strings are whole arrays. */
#ifndef FORMAT_DETAIL_PUT_H
#define FORMAT_DETAIL_PUT_H

#include <string.h>

#include "format/detail.h"

#define DETAIL_PUT(writer, type, numbers, strings)                                                 \
	detail_put(writer, type, numbers, COUNT_OF(numbers), strings, COUNT_OF(strings))
#define DETAIL_PUT_NUMBERS(writer, type, numbers)                                                  \
	detail_put(writer, type, numbers, COUNT_OF(numbers), NULL, 0)

static inline struct detail_string detail_string_of(const char *string)
{
	return (struct detail_string){ string, strlen(string) };
}

#endif
