#include "tool/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/util/memory.h"

int file_open_regular(const char *path, uint64_t *modified_ns)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return -1;
	*modified_ns =
		(uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
	errno = EINVAL;
	return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

char *file_read_regular(const char *path, size_t *size, uint64_t *modified_ns)
{
	int fd = file_open_regular(path, modified_ns);

	if (fd < 0)
		return NULL;

	FILE *file = allocated(fdopen(fd, "r"));
	struct stat status;
	size_t expected = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
	char *bytes = allocate(expected + 1, 1);

	*size = fread(bytes, 1, expected, file);
	fclose(file);
	return bytes;
}
