#include "tool/model/input.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/detail_read.h"
#include "format/gmon_out_read.h"
#include "tool/util/magic.h"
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
	if (size == INPUT_MAGIC_SIZE && memcmp(head, INPUT_PACK_MAGIC, size) == 0)
		return INPUT_PACK;
	if (size == INPUT_MAGIC_SIZE && memcmp(head, RUN_RECORD_MAGIC, size) == 0)
		return INPUT_RUN;
	if (gmon_out_has_magic(head, size))
		return INPUT_GMON_OUT;
	if (size >= SELFMAG && memcmp(head, ELFMAG, SELFMAG) == 0)
		fail("%s: not a profile: it is a program", path);
	if (size == 0)
		fail("%s: the file is empty", path);
	if (memcmp(head, DETAIL_MAGIC, size) == 0 ||
	    (size < 4 && memcmp(head, GMON_OUT_MAGIC, size) == 0))
		fail("%s: the file is truncated", path);
	fail("%s: not a profile: it is neither a gmon.out nor a detail file", path);
}

struct input input_read(const char *path)
{
	struct input input = { .path = path };
	uint8_t head[DETAIL_MAGIC_SIZE];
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
	return magic_begins(path, ELFMAG);
}

bool input_is_detail(const char *path)
{
	return magic_begins(path, DETAIL_MAGIC);
}

static int is_detail_name(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && suffix && strcmp(suffix, DETAIL_SUFFIX) == 0;
}

bool input_list_directory(const char *directory, string_list *paths)
{
	struct dirent **entries;
	int count = scandir(directory, &entries, is_detail_name, versionsort);

	if (count < 0)
		return false;
	for (int i = 0; i < count; i++) {
		PUSH(*paths, format_string("%s/%s", directory, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

static void expand(const char *operand, string_list *paths)
{
	size_t before = paths->count;

	if (!input_list_directory(operand, paths)) {
		if (errno != ENOTDIR)
			fail("cannot open %s: %s", operand, strerror(errno));
		PUSH(*paths, format_string("%s", operand));
	} else if (paths->count == before) {
		fail("%s holds no profile: the program is still running, was killed by SIGKILL, or "
		     "is static or set-id",
		     operand);
	}
}

static const char *usual_input(bool has_program)
{
	bool has_directory = access(USUAL_DIRECTORY, F_OK) == 0;

	if ((has_program || !has_directory) && access("gmon.out", F_OK) == 0)
		return "gmon.out";
	if (!has_directory)
		fail("there is no " USUAL_DIRECTORY " or gmon.out here; make a profile with "
		     "'gmon run -- PROGRAM', or name one");
	return USUAL_DIRECTORY;
}

string_list input_expand(char *const *operands, const char **program)
{
	string_list paths = { 0 };

	for (; *operands; operands++) {
		if (!program || !input_is_elf(*operands))
			expand(*operands, &paths);
		else if (*program && strcmp(*program, *operands) != 0)
			fail("%s and %s are both programs; name one, and only its profiles",
			     *program, *operands);
		else
			*program = *operands;
	}
	if (paths.count == 0)
		expand(usual_input(program && *program), &paths);
	return paths;
}

void input_refuse(const char *path, const char *why, size_t offset)
{
	fail("%s: %s (at byte %zu)", path, why, offset);
}
