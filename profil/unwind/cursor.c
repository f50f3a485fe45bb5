#include "profil/unwind/cursor.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "cursor_unsigned() assumes it");

struct cursor cursor_span(struct cursor *cursor, uint64_t size)
{
	const uint8_t *start = cursor->at;

	if (size > (uint64_t)(cursor->end - start))
		cursor->failed = true;
	else
		cursor->at += size;
	return (struct cursor){ start, cursor->at, cursor->failed, cursor->moved_by };
}

uint64_t cursor_unsigned(struct cursor *cursor, size_t size)
{
	uint64_t number = 0;

	for (size_t i = 0; i < size; i++)
		number |= (uint64_t)cursor_byte(cursor) << 8 * i;
	return number;
}

static int64_t extend_sign(uint64_t number, size_t bits)
{
	uint64_t sign = bits < 64 ? UINT64_C(1) << (bits - 1) : 0;

	return (int64_t)((number ^ sign) - sign);
}

int64_t cursor_signed(struct cursor *cursor, size_t size)
{
	return extend_sign(cursor_unsigned(cursor, size), 8 * size);
}

static uint64_t read_leb(struct cursor *cursor, size_t *bits)
{
	uint64_t number = 0;
	uint8_t byte;

	do {
		byte = cursor_byte(cursor);
		if (*bits < 64)
			number |= (uint64_t)(byte & 0x7f) << *bits;
		*bits += 7;
	} while (byte & 0x80);
	return number;
}

uint64_t cursor_uleb(struct cursor *cursor)
{
	size_t bits = 0;

	return read_leb(cursor, &bits);
}

int64_t cursor_sleb(struct cursor *cursor)
{
	size_t bits = 0;
	uint64_t number = read_leb(cursor, &bits);

	return extend_sign(number, bits);
}

static uint64_t read_form(struct cursor *cursor, unsigned form)
{
	switch (form) {
	case ENCODED_AS_POINTER:
		return cursor_unsigned(cursor, sizeof(uintptr_t));
	case ENCODED_AS_ULEB:
		return cursor_uleb(cursor);
	case ENCODED_AS_SLEB:
		return (uint64_t)cursor_sleb(cursor);
	case ENCODED_AS_U16:
	case ENCODED_AS_U32:
	case ENCODED_AS_U64:
		return cursor_unsigned(cursor, 2U << (form - ENCODED_AS_U16));
	case ENCODED_AS_S16:
	case ENCODED_AS_S32:
	case ENCODED_AS_S64:
		return (uint64_t)cursor_signed(cursor, 2U << (form - ENCODED_AS_S16));
	default:
		cursor->failed = true;
		return 0;
	}
}

uintptr_t cursor_pointer(struct cursor *cursor, unsigned encoding)
{
	unsigned base = encoding & ENCODED_BASE;
	uintptr_t origin = base == ENCODED_FROM_HERE ? (uintptr_t)cursor->at + cursor->moved_by : 0;

	if (base != 0 && base != ENCODED_FROM_HERE)
		cursor->failed = true;
	return origin + read_form(cursor, encoding & ENCODED_FORM);
}
