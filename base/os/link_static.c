#include "base/os/link.h"

#include <spawn.h>
#include <time.h>

/* Defined by build-aux/one-object.ld. */
extern const char libgmon_text_start[] __attribute__((visibility("hidden")));
extern const char libgmon_text_end[] __attribute__((visibility("hidden")));

/* libc.a has each function under a second name.  These are null if libc is shared. */
extern __typeof__(*((struct libc *)0)->pthread_create) __pthread_create __attribute__((weak));
extern __typeof__(*((struct libc *)0)->execve) __execve __attribute__((weak));
extern __typeof__(*((struct libc *)0)->execvpe) __execvpe __attribute__((weak));

/* Both forms of libc have these. */
extern __typeof__(*((struct libc *)0)->sigaction) __sigaction;
extern pid_t __fork(void);

extern int main(void) __attribute__((weak));

/* A weak reference pulls nothing out of libc.a, so name public functions that need the above. */
__attribute__((used)) static void (*const pullers[])(void) = {
	(void (*)(void))timer_create,
	(void (*)(void))posix_spawnp,
};

uintptr_t link_main = (uintptr_t)main;

bool link_is_runtime_code(uintptr_t pc)
{
	return pc >= (uintptr_t)libgmon_text_start && pc < (uintptr_t)libgmon_text_end;
}

void link_find_libc(struct libc *libc)
{
	if (__pthread_create)
		*libc = (struct libc){ __pthread_create, __sigaction, __execve, __execvpe, __fork };
	else
		link_find_libc_by_name(libc);
}
