/* What libgmon.a does where libgmon.so.0 would stand in front of libc. */
#include <stddef.h>

#include "libgmon/exit_paths.h"

/* gcrt1.o has registered _mcleanup() before any constructor runs, so this comes before it. */
__attribute__((constructor)) static void watch_for_exit(void)
{
	__cxa_atexit(exit_paths_note_exit, NULL, NULL);
}
