/* Reading a detail file from memory, an item at a time.  Allocates nothing. */
#ifndef FORMAT_DETAIL_READ_H
#define FORMAT_DETAIL_READ_H

#include "format/detail.h"

/* What an item lacks reads as 0 or empty.  What it has beyond these limits is passed over. */
struct detail_item {
	uint32_t type; /* DETAIL_TYPES or more for a record of unknown type, which comes unread */
	size_t number_count, string_count;
	uint64_t numbers[DETAIL_MOST_NUMBERS];
	struct detail_string strings[DETAIL_MOST_STRINGS];
};

struct detail_reader {
	const uint8_t *bytes;
	size_t size;
	uint32_t version;
	size_t record_start, at, record_end;
	uint32_t type;
	const char *error; /* why reading stopped early, or NULL */
};

bool detail_has_magic(const uint8_t *bytes, size_t size);

void detail_open(struct detail_reader *reader, const uint8_t *bytes, size_t size);

/* Returns false at the end of the file, or with the reader's error set. */
bool detail_next(struct detail_reader *reader, struct detail_item *item);

#endif
