/* How libgmon.a learns that exit() has begun. */
#include <stdlib.h>

#include "libgmon/endings.h"

/* gcrt1.o has registered _mcleanup() before any constructor runs, so this comes before it. */
__attribute__((constructor)) static void watch_for_exit(void)
{
	(void)atexit(endings_note_exit);
}
