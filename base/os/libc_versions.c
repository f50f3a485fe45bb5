#include "base/os/libc_versions.h"

#include <string.h>

#include "base/os/loader.h"
#include "base/os/sys.h"

/* Each of these is null in a glibc that lacks it.  The first two came with 2.32. */
extern char __libc_single_threaded __attribute__((weak, visibility("default")));

#if !__GLIBC_PREREQ(2, 32)
const char *strerrordesc_np(int error) __attribute__((weak, visibility("default")));
/* The same in a newer libc.a, from which a weak reference does not pull the above. */
const char *__get_errlist(int error) __attribute__((weak, visibility("default")));
extern const char *const _sys_errlist[] __attribute__((weak, visibility("default")));
extern const int _sys_nerr __attribute__((weak, visibility("default")));
#endif

bool libc_may_yet_claim_signal(void)
{
	return &__libc_single_threaded && __libc_single_threaded;
}

bool libc_may_have_threads(void)
{
	const nlink_t with_one_thread = 3;
	struct stat tasks;

	if (&__libc_single_threaded)
		return !__libc_single_threaded;
	return sys_stat("/proc/self/task", &tasks, 0) < 0 || tasks.st_nlink > with_one_thread;
}

const char *libc_describe_error(int error)
{
#if !__GLIBC_PREREQ(2, 32)
	if (!strerrordesc_np && __get_errlist)
		return __get_errlist(error);
	if (!strerrordesc_np)
		return &_sys_nerr && error >= 0 && error < _sys_nerr ? _sys_errlist[error] : NULL;
#endif
	return strerrordesc_np(error);
}

void *libc_default_version(const char *name, void *definition)
{
	struct loaded_object object;
	void *found = loader_find(&(struct peek){ 0 }, (uintptr_t)definition, &object)
			      ? dynamic_find_function(object.link_map, name, false)
			      : NULL;

	return found ? found : definition;
}
