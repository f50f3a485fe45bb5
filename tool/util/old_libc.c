#include "tool/util/old_libc.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/os/kernel_names.h"

#if !__GLIBC_PREREQ(2, 26)
/* A libdw.a from a newer system needs it too. */
void *reallocarray(void *items, size_t count, size_t size)
{
	if (!__builtin_mul_overflow(count, size, &size))
		return realloc(items, size);
	errno = ENOMEM;
	return NULL;
}
#endif

#if !__GLIBC_PREREQ(2, 27)
int memfd_create(const char *name, unsigned flags)
{
	return (int)syscall(SYS_memfd_create, name, flags);
}
#endif
