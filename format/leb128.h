/* Unsigned numbers of 7 bits a byte, lowest first. */
#ifndef FORMAT_LEB128_H
#define FORMAT_LEB128_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LEB128_MOST_BYTES = 10 };

/* Returns how many BYTES it took. */
static inline size_t leb128_put(uint8_t *bytes, uint64_t number)
{
	size_t size = 0;

	for (; number >= 0x80; number >>= 7)
		bytes[size++] = (uint8_t)(number | 0x80);
	bytes[size++] = (uint8_t)number;
	return size;
}

/* Read the one at *NEXT and move past it.  Returns false if it does not end before END. */
static inline bool leb128_take(const uint8_t **next, const uint8_t *end, uint64_t *number)
{
	*number = 0;
	for (unsigned shift = 0; shift < 64 && *next < end; shift += 7) {
		uint8_t byte = *(*next)++;

		*number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

#endif
