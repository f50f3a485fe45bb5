/* What libgmon.a does where libgmon.so.0 would stand in front of libc. */
#include <stdarg.h>
#include <sys/prctl.h>

#include "base/os/link.h"
#include "base/process/process.h"
#include "libgmon/exit_paths.h"
#include "profil/sampler.h"

/* gcrt1.o has registered _mcleanup() before any constructor runs, so this comes before it. */
__attribute__((constructor)) static void watch_for_exit(void)
{
	__cxa_atexit(exit_paths_note_exit, NULL, NULL);
}

/*
 * A thread that keeps its capabilities soon differs from the sampler, and then glibc's setuid()
 * aborts.  That call cannot be wrapped here, so the sampler leaves for good at the first sign.
 */
EXPORT int prctl(int option, ...)
{
	unsigned long values[4];
	va_list rest;

	va_start(rest, option);
	for (size_t i = 0; i < COUNT_OF(values); i++)
		values[i] = va_arg(rest, unsigned long);
	va_end(rest);
	if ((option == PR_SET_KEEPCAPS || option == PR_SET_SECUREBITS) && process_is_profiled())
		sampler_stop_for_good();
	return sys_to_errno(SYS(prctl, option, values[0], values[1], values[2], values[3]));
}
