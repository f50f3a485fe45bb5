#include "base/util/text.h"

#include <string.h>

#include "base/os/clock.h"

struct text text_start(char *buffer, size_t capacity)
{
	buffer[0] = '\0';
	return (struct text){ .string = buffer, .capacity = capacity };
}

void text_add_bytes(struct text *text, const char *bytes, size_t size)
{
	size_t room = text->capacity - 1 - text->length;

	if (size > room) {
		size = room;
		text->cut_short = true;
	}
	memcpy(text->string + text->length, bytes, size);
	text->length += size;
	text->string[text->length] = '\0';
}

static void add_digits(struct text *text, uint64_t number, size_t least)
{
	char digits[20];
	size_t count = 0;

	for (; number || count < least; number /= 10)
		digits[sizeof digits - ++count] = (char)('0' + number % 10);
	text_add_bytes(text, digits + sizeof digits - count, count);
}

/* Append NUMBER's sign, if it needs one, and return its magnitude. */
static uint64_t add_sign(struct text *text, int64_t number)
{
	if (number >= 0)
		return (uint64_t)number;
	text_add_bytes(text, "-", 1);
	return -(uint64_t)number;
}

void text_add_list(struct text *text, const char *format, va_list arguments)
{
	for (; *format; format++) {
		if (*format != '%' || *++format == '%') {
			text_add_bytes(text, format, 1);
		} else if (*format == 's') {
			const char *string = va_arg(arguments, const char *);

			text_add_bytes(text, string, strlen(string));
		} else if (*format == 'd') {
			add_digits(text, add_sign(text, va_arg(arguments, int)), 1);
		} else if (*++format == 'd') {
			add_digits(text, add_sign(text, va_arg(arguments, long)), 1);
		} else {
			add_digits(text, va_arg(arguments, unsigned long), 1);
		}
	}
}

void text_add(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_add_list(text, format, arguments);
	va_end(arguments);
}

void text_add_seconds(struct text *text, int64_t ns)
{
	uint64_t ms = add_sign(text, (ns + (ns < 0 ? -NS_PER_MS : NS_PER_MS) / 2) / NS_PER_MS);

	add_digits(text, ms / 1000, 1);
	text_add_bytes(text, ".", 1);
	add_digits(text, ms % 1000, 3);
}

static unsigned digit_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return (unsigned)(digit - '0');
	return digit >= 'a' && digit <= 'f' ? (unsigned)(digit - 'a' + 10) : UINT32_MAX;
}

uint64_t text_take_number(const char **cursor, unsigned base)
{
	uint64_t number = 0;

	for (unsigned digit; (digit = digit_value(**cursor)) < base; ++*cursor)
		number = number > (UINT64_MAX - digit) / base ? UINT64_MAX : number * base + digit;
	return number;
}

const char *text_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
