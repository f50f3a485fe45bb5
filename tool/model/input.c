#include "tool/model/input.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/gmon_out_read.h"
#include "tool/elf/saved.h"
#include "tool/model/tally.h"
#include "tool/util/file.h"
#include "tool/util/output.h"
#include "tool/util/say.h"

static size_t read_fully(int fd, const char *path, uint8_t *to, size_t size)
{
	size_t done = 0;

	for (ssize_t got; done < size && (got = read(fd, to + done, size - done)) != 0;) {
		if (got < 0 && errno != EINTR)
			fail("cannot read %s: %s", path, strerror(errno));
		done += got > 0 ? (size_t)got : 0;
	}
	return done;
}

static enum input_kind kind_of(const char *path, const uint8_t *head, size_t size)
{
	if (detail_has_magic(head, size))
		return INPUT_DETAIL;
	if (size >= INPUT_MAGIC_SIZE && memcmp(head, SAVED_MAGIC, INPUT_MAGIC_SIZE) == 0)
		return INPUT_PACK;
	if (size >= INPUT_MAGIC_SIZE && memcmp(head, RUN_RECORD_MAGIC, INPUT_MAGIC_SIZE) == 0)
		return INPUT_RUN;
	if (gmon_out_has_magic(head, size))
		return INPUT_GMON_OUT;
	if (size >= SELFMAG && memcmp(head, ELFMAG, SELFMAG) == 0)
		fail("%s: not a profile: it is a program", path);
	if (size == 0)
		fail("%s: the file is empty", path);
	if ((size < DETAIL_MAGIC_SIZE && memcmp(head, DETAIL_MAGIC, size) == 0) ||
	    (size < 4 && memcmp(head, GMON_OUT_MAGIC, size) == 0))
		fail("%s: the file is truncated", path);
	fail("%s: not a profile: it is neither a gmon.out nor a detail file", path);
}

struct input input_read(const char *path)
{
	struct input input = { .path = path };
	uint8_t head[GMON_OUT_TELLING_SIZE];
	struct stat status;
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || fstat(fd, &status) != 0)
		fail("cannot open %s: %s", path, strerror(errno));
	output_protect(&status);
	input.size = read_fully(fd, path, head, sizeof head);
	input.kind = kind_of(path, head, input.size);

	/* A byte to spare, to see the end in one read.  A pipe has no size, and grows. */
	size_t capacity = (size_t)status.st_size + sizeof head + 1;

	input.bytes = memcpy(allocate(capacity, 1), head, input.size);
	while ((input.size +=
		read_fully(fd, path, input.bytes + input.size, capacity - input.size)) == capacity)
		input.bytes = list_grow(input.bytes, &capacity, 1);
	close(fd);
	return input;
}

bool input_is_elf(const char *path)
{
	return file_begins(path, ELFMAG);
}

bool input_is_detail(const char *path)
{
	return file_begins(path, DETAIL_MAGIC);
}

bool input_read_head(const char *path, struct input_head *head)
{
	/* The process has a record to itself, and the executable begins the next. */
	static uint8_t bytes[2 * DETAIL_WRITER_BUFFER_SIZE];
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
	struct detail_reader reader;
	struct detail_item item;

	if (fd >= 0)
		close(fd);
	detail_open(&reader, bytes, size > 0 ? (size_t)size : 0);
	if (!detail_next(&reader, &item) || item.type != DETAIL_PROCESS)
		return false;
	memcpy(head->numbers, item.numbers, sizeof head->numbers);
	head->executable[0] = '\0';
	if (detail_next(&reader, &item) && item.type == DETAIL_MODULE && item.string_count > 0)
		snprintf(head->executable, sizeof head->executable, "%.*s",
			 (int)item.strings[MODULE_PATH].size,
			 (const char *)item.strings[MODULE_PATH].bytes);
	return true;
}

bool input_list_directory(const char *directory, const char *suffix, string_list *paths)
{
	bool wants_hidden = strcmp(suffix, RUN_RECORD_SUFFIX) == 0;
	struct dirent **entries;
	int count = scandir(directory, &entries, NULL, versionsort);

	if (count < 0)
		return false;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name, *ending = strrchr(name, '.');

		if ((name[0] == '.') == wants_hidden && ending && strcmp(ending, suffix) == 0)
			PUSH(*paths, format_string("%s/%s", directory, name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

bool input_is_new(struct index *seen, const char *path)
{
	size_t before = seen->keys.count;
	struct stat status;

	return stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	       index_add(seen, status.st_dev, status.st_ino) == before;
}

void input_refuse(const char *path, const char *why, size_t offset)
{
	fail("%s: %s (at byte %zu)", path, why, offset);
}

size_t input_count_processes(const string_list *paths)
{
	struct tally tally = { 0 };
	struct input_head head;

	EACH(path, *paths)
		if (input_read_head(*path, &head))
			tally_add(&tally, head.numbers);
	return tally_end(&tally);
}
