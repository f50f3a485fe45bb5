#include "base/message.h"

#include <string.h>
#include <unistd.h>

#include "base/sys.h"

static THREAD_LOCAL bool has_private_table;

static void write_to_programs_stderr(const struct text *line)
{
	int process = (int)SYS(pidfd_open, sys_pid(), 0);
	int fd = process < 0 ? process : (int)SYS(pidfd_getfd, process, STDERR_FILENO, 0);

	if (fd >= 0) {
		sys_write_all(fd, line->string, line->length);
		SYS(close, fd);
	}
	if (process >= 0)
		SYS(close, process);
}

void message_say(const char *format, ...)
{
	char buffer[1024];
	struct text line = TEXT_IN(buffer);
	va_list arguments;

	text_add(&line, "libgmon: ");
	va_start(arguments, format);
	text_add_list(&line, format, arguments);
	va_end(arguments);

	/* A name or a setting must neither break the line nor drive the terminal. */
	for (size_t i = 0; i < line.length; i++)
		if ((unsigned char)buffer[i] < ' ')
			buffer[i] = '?';
	buffer[line.length++] = '\n';
	if (has_private_table)
		write_to_programs_stderr(&line);
	else
		sys_write_all(STDERR_FILENO, line.string, line.length);
}

const char *message_cause(int result)
{
	const char *words = strerrordesc_np(-result);

	return words ? words : "unknown error";
}

void message_from_private_table(void)
{
	has_private_table = true;
}
