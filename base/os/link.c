#include "base/os/link.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

void *link_next(const char *name)
{
	int saved_errno = errno;
	void *definition = dlsym(RTLD_NEXT, name);

	/* If only a library links the runtime, libc comes before it. */
	if (!definition)
		definition = dlsym(RTLD_DEFAULT, name);
	errno = saved_errno;
	return definition;
}

void link_find_libc_by_name(struct libc *libc)
{
	libc->pthread_create = link_next("pthread_create");
	libc->sigaction = link_next("sigaction");
	libc->execve = link_next("execve");
	libc->execvpe = link_next("execvpe");
	libc->fork = link_next("fork");
}

const struct libc *link_libc(void)
{
	static struct libc libc;
	static atomic_bool found;

	/* Threads that race here store the same values. */
	if (!found) {
		link_find_libc(&libc);
		found = true;
	}
	return &libc;
}
