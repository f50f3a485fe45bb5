/* Preloaded after libgmon, this does for any program what gcrt1.o does for one linked with -pg. */
#include <link.h>
#include <stdlib.h>
#include <sys/gmon.h>

/* The first object is the executable. */
static int start_profile(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		unsigned long low = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
			__monstartup(low, low + segment->p_memsz);
			break;
		}
	}
	return 1;
}

__attribute__((constructor)) static void start(void)
{
	dl_iterate_phdr(start_profile, NULL);
	(void)atexit(_mcleanup);
}
