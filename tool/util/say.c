#include "tool/util/say.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tool/util/escape.h"

static void say_list(const char *format, va_list arguments)
{
	char line[8192];

	vsnprintf(line, sizeof line, format, arguments);
	fflush(stdout);
	fputs("gmon: ", stderr);
	put_text(stderr, line);
	fputc('\n', stderr);
}

void say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_list(format, arguments);
	va_end(arguments);
}

void fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say_list(format, arguments);
	va_end(arguments);
	exit(STATUS_FAILED);
}
