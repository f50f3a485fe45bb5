#include "tool/util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocated(void *memory)
{
	if (!memory) {
		fputs("gmon: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

char *copy_string(const void *bytes, size_t size)
{
	char *copy = allocate(size + 1, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *format_list(const char *format, va_list arguments)
{
	char *string;

	return allocated(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *format_string(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *string = format_list(format, arguments);

	va_end(arguments);
	return string;
}

char *format_grouped(uint64_t number)
{
	char *text = number < 1000 ? copy_string(NULL, 0) : format_grouped(number / 1000);

	append_string(&text, ",", "%0*d", number < 1000 ? 1 : 3, (int)(number % 1000));
	return text;
}

void append_string(char **string, const char *separator, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *more = format_list(format, arguments), *shorter = *string;
	va_end(arguments);
	*string = format_string("%s%s%s", shorter, *shorter ? separator : "", more);
	free(shorter);
	free(more);
}
