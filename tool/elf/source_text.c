#include "tool/elf/source_text.h"

#include <errno.h>
#include <string.h>

#include "tool/util/file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* As compilers count them, a line ends with LF, CR LF or CR. */
static void split_lines(struct source_file *file, size_t size)
{
	char *at = file->bytes, *end = at + size;

	if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		at += strlen(BYTE_ORDER_MARK);
	while (at < end) {
		PUSH(file->lines, at);
		while (at < end && *at != '\n' && *at != '\r')
			at++;
		if (at[0] == '\r' && at[1] == '\n')
			*at++ = '\0';
		*at++ = '\0';
	}
}

const struct source_file *source_file(struct source_files *files, const char *path)
{
	uint32_t position = index_add_string(&files->paths, 0, path);

	if (position == files->files.count) {
		struct source_file file = { 0 };
		size_t size;

		file.bytes = file_read_regular(path, &size, &file.modified_ns);
		if (file.bytes)
			split_lines(&file, size);
		else
			file.error = errno;
		PUSH(files->files, file);
	}
	return AT(files->files, position);
}

void source_files_free(struct source_files *files)
{
	EACH(file, files->files) {
		free(file->bytes);
		free(file->lines.items);
	}
	free(files->files.items);
	index_free(&files->paths);
}

const char *source_file_line(const struct source_file *file, int number)
{
	return number > 0 && (size_t)number <= file->lines.count ? file->lines.items[number - 1]
								 : NULL;
}

bool source_file_is_newer(const struct source_file *file, const struct binary *binary)
{
	return file->modified_ns > binary->modified_ns;
}

const char *source_saved_text(const struct source *source, struct line line)
{
	uint32_t position =
		index_find(&source->saved_lines, (uintptr_t)line.file, (uint64_t)line.number);

	return position == NONE ? NULL : *AT(source->saved_texts, position);
}

void source_add_saved_text(struct source *source, struct line line, const char *text)
{
	if (index_add(&source->saved_lines, (uintptr_t)line.file, (uint64_t)line.number) ==
	    source->saved_texts.count)
		PUSH(source->saved_texts, pool_add(&source->strings, text));
	if (line.number)
		source_add_saved_text(source, (struct line){ line.file, 0 }, "");
}
