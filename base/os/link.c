#include "base/os/link.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

long (*_Atomic link_syscall)(long number, long a, long b, long c, long d, long e, long f);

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
	/* Interceptors have no version. */
	libc->bare_pthread_create = dlvsym(RTLD_DEFAULT, "pthread_create", "GLIBC_2.34");
	if (!libc->bare_pthread_create ||
	    link_is_runtime_code((uintptr_t)libc->bare_pthread_create))
		libc->bare_pthread_create = dlvsym(RTLD_NEXT, "pthread_create", "GLIBC_2.34");
	libc->sigaction = link_next("sigaction");
	libc->execve = link_next("execve");
	libc->execvpe = link_next("execvpe");
	libc->fork = link_next("fork");
}

uintptr_t link_foreign_allocator_by_name(void)
{
	struct dl_find_object allocators, libcs;
	void *allocator = dlsym(RTLD_DEFAULT, "calloc");

	if (_dl_find_object(allocator, &allocators) == 0 &&
	    _dl_find_object((void *)link_libc()->bare_pthread_create, &libcs) == 0 &&
	    allocators.dlfo_link_map == libcs.dlfo_link_map)
		return 0;
	return (uintptr_t)allocator;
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
