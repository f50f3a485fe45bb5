#include "base/os/path_search.h"

#include <linux/limits.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/sys.h"

/* A file that the kernel cannot run is taken for a shell script. */
static long execute(char *path, char *const arguments[], char *const environment[])
{
	long result = SYS_FOR_PROGRAM(execve, path, arguments, environment);
	size_t count = 0;

	if (result != -ENOEXEC)
		return result;
	while (arguments[count])
		count++;

	char *for_shell[count + 3];

	for_shell[0] = _PATH_BSHELL;
	for_shell[1] = path;
	for_shell[2] = NULL;
	memcpy(for_shell + 2, arguments + 1, count * sizeof *arguments);
	return SYS_FOR_PROGRAM(execve, for_shell[0], for_shell, environment);
}

int path_search_execute(const char *name, char *const arguments[], char *const environment[])
{
	const char *folders = strrchr(name, '/') ? "" : getenv("PATH");
	long failure = -ENOENT;
	char path[PATH_MAX];

	for (const char *next = folders ? folders : "/bin:/usr/bin"; *name; next++) {
		size_t length = 0;
		long result = -ENAMETOOLONG;

		while (next[length] && next[length] != ':')
			length++;
		if (length + 1 + strlen(name) < sizeof path) {
			memcpy(path, next, length);
			path[length] = '/';
			memcpy(path + length + (length > 0), name, strlen(name) + 1);
			result = execute(path, arguments, environment);
		}
		if (result != -ENOENT && result != -ENOTDIR && result != -ESTALE)
			failure = result;
		next += length;
		if (!*next || (failure != -ENOENT && failure != -EACCES))
			break;
	}
	return sys_to_errno(failure);
}
