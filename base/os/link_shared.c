#include "base/os/link.h"

#include <dlfcn.h>

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _etext[] __attribute__((visibility("hidden")));

extern struct link_entry __start_libgmon_links[] __attribute__((visibility("hidden")));
extern struct link_entry __stop_libgmon_links[] __attribute__((visibility("hidden")));

const bool link_has_every_wrapper = true;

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

void link_look_up_all(void)
{
	if (link_syscall)
		return;
	link_libc();
	link_syscall = link_next("syscall");
	for (struct link_entry *entry = __start_libgmon_links; entry < __stop_libgmon_links;
	     entry++)
		entry->definition = link_next(entry->name);
}

bool link_may_miss_threads(void)
{
	return false;
}

uintptr_t link_first(const char *name)
{
	return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

uintptr_t link_foreign_allocator(void)
{
	return link_foreign_allocator_by_name();
}

/* It is linked with -z nodelete. */
void link_pin(void)
{
}
