#include "tool/util/magic.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A named pipe is not even opened: its writer would take that for its reader, and be lost. */
bool magic_begins(const char *path, const char *magic)
{
	char head[16];
	size_t size = strlen(magic);
	struct stat status;
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
			 ? open(path, O_RDONLY | O_CLOEXEC)
			 : -1;
	bool matches = fd >= 0 && pread(fd, head, sizeof head, 0) >= (ssize_t)size &&
		       memcmp(head, magic, size) == 0;

	if (fd >= 0)
		close(fd);
	return matches;
}
