#include "base/process/procfs.h"

#include <dirent.h>
#include <string.h>

#include "base/os/sys.h"
#include "base/util/text.h"

#define TASKS "/proc/self/task"

long procfs_read(const char *path, char *buffer, size_t size)
{
	int fd = sys_open(path, O_RDONLY);
	long length = fd;

	if (fd >= 0) {
		length = SYS(read, fd, buffer, size - 1);
		SYS(close, fd);
	}
	buffer[length > 0 ? length : 0] = '\0';
	return length;
}

long procfs_read_thread(pid_t tid, const char *name, char *buffer, size_t size)
{
	char path_buffer[48];
	struct text path = TEXT_IN(path_buffer);

	text_add(&path, TASKS "/%d/%s", tid, name);
	return procfs_read(path.string, buffer, size);
}

const char *procfs_stat_field(const char *stat, int number)
{
	/* The second field is a name in brackets, which may itself hold brackets and spaces. */
	const char *cursor = strrchr(stat, ')');

	if (!cursor)
		return "";
	for (int field = 2; field < number && *cursor; cursor++)
		field += *cursor == ' ';
	return cursor;
}

uint64_t procfs_status_number(const char *status, const char *heading, unsigned base)
{
	size_t length = strlen(heading);

	for (const char *cursor = status; *cursor; cursor++) {
		if (*cursor == '\n' && strncmp(cursor + 1, heading, length) == 0 &&
		    cursor[1 + length] == ':') {
			cursor += length + sizeof "\n:";
			while (*cursor == ' ')
				cursor++;
			return text_take_number(&cursor, base);
		}
	}
	return 0;
}

size_t procfs_thread_count(void)
{
	const nlink_t dot_entries = 2;
	struct stat status;

	if (sys_stat(TASKS, &status, 0) < 0 || status.st_nlink < dot_entries)
		return 0;
	return status.st_nlink - dot_entries;
}

void procfs_each_thread(void (*visit)(pid_t tid))
{
	_Alignas(struct dirent64) char entries[2048] = { 0 };
	int fd = sys_open(TASKS, O_RDONLY | O_DIRECTORY);

	if (fd < 0)
		return;
	for (long size; (size = SYS(getdents64, fd, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < size;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
			const char *name = entry->d_name;
			pid_t tid = (pid_t)text_take_number(&name, 10);

			if (tid)
				visit(tid);
			at += entry->d_reclen;
		}
	}
	SYS(close, fd);
}

static void add_hex(struct text *text, uintptr_t number)
{
	if (number >= 16)
		add_hex(text, number / 16);
	text_add_bytes(text, &"0123456789abcdef"[number % 16], 1);
}

bool procfs_mapped_path(uintptr_t start, uintptr_t end, char path[PATH_MAX])
{
	char buffer[64];
	struct text link = TEXT_IN(buffer);

	text_add(&link, "/proc/self/map_files/");
	add_hex(&link, start);
	text_add(&link, "-");
	add_hex(&link, end);

	long length = SYS(readlinkat, AT_FDCWD, link.string, path, PATH_MAX - 1);

	path[length > 0 ? length : 0] = '\0';
	return length > 0;
}
