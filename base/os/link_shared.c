#include "base/os/link.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _etext[] __attribute__((visibility("hidden")));

/* Set when libc is asked to start the program. */
uintptr_t link_main;

bool link_is_runtime_code(uintptr_t pc)
{
	return pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)_etext;
}

void link_find_libc(struct libc *libc)
{
	link_find_libc_by_name(libc);
}
