/* The amounts in a slice of time, packed as gmon-detail(5) describes.  Signal-safe. */
#ifndef FORMAT_AMOUNTS_H
#define FORMAT_AMOUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct amount {
	uint64_t counter; /* its id */
	uint64_t count;
	uint64_t extra_variance; /* how far the count's variance exceeds the count */
};

enum { AMOUNT_MOST_BYTES = 30 };

/* Returns how many BYTES it took. */
size_t amount_pack(uint8_t bytes[AMOUNT_MOST_BYTES], struct amount amount);

/* Read the one at *NEXT and move past it.  Returns false if no whole one comes before END. */
bool amount_unpack(const uint8_t **next, const uint8_t *end, struct amount *amount);

#endif
