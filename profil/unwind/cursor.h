/* Reading DWARF's encodings from a span of memory that is known to be readable. */
#ifndef PROFIL_UNWIND_CURSOR_H
#define PROFIL_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A read past the end gives 0 and sets FAILED, so that callers can check once. */
struct cursor {
	const uint8_t *at, *end;
	bool failed;
	uintptr_t moved_by; /* add this to get from a copy to the original */
};

enum pointer_encoding {
	ENCODED_AS_POINTER = 0x00,
	ENCODED_AS_ULEB = 0x01,
	ENCODED_AS_U16 = 0x02,
	ENCODED_AS_U32 = 0x03,
	ENCODED_AS_U64 = 0x04,
	ENCODED_AS_SLEB = 0x09,
	ENCODED_AS_S16 = 0x0a,
	ENCODED_AS_S32 = 0x0b,
	ENCODED_AS_S64 = 0x0c,
	ENCODED_FORM = 0x0f,
	ENCODED_FROM_HERE = 0x10,
	ENCODED_FROM_TABLE = 0x30,
	ENCODED_BASE = 0x70,
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
	return cursor->at < cursor->end && !cursor->failed;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
	if (cursor->at < cursor->end)
		return *cursor->at++;
	cursor->failed = true;
	return 0;
}

/* Take SIZE bytes, as a cursor of their own. */
struct cursor cursor_span(struct cursor *cursor, uint64_t size);

uint64_t cursor_unsigned(struct cursor *cursor, size_t size);
int64_t cursor_signed(struct cursor *cursor, size_t size);
uint64_t cursor_uleb(struct cursor *cursor);
int64_t cursor_sleb(struct cursor *cursor);

/* An address in an absolute or PC-relative ENCODING. */
uintptr_t cursor_pointer(struct cursor *cursor, unsigned encoding);

#endif
