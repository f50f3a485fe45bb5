/* Programs that lose their profile, or its names, by what they do. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "subject.h"

#ifdef OWN_ATEXIT
int __cxa_atexit(void (*function)(void *), void *argument, void *module);

int __cxa_atexit(void (*function)(void *), void *argument, void *module)
{
	(void)function;
	(void)argument;
	(void)module;
	return 0;
}
#endif

void spin(void);

void spin(void)
{
	work(60);
}

static void plain(void)
{
	call_leaf(10);
}

static void jailed(void)
{
#ifdef CHROOT
	REQUIRE(chroot(operands[0]) == 0 && chdir("/") == 0);
#endif
	call_leaf(10);
}

static void spin_in(void *library)
{
	REQUIRE(library);
	((void (*)(void))dlsym(library, "spin"))();
}

static void deleted(void)
{
	void *library = dlopen(operands[0], RTLD_NOW);

	unlink(operands[0]);
	spin_in(library);
}

static void in_memory(void)
{
	int fd = memfd_create("library", 0);
	char path[32];

	REQUIRE(sendfile(fd, open(operands[0], O_RDONLY), NULL, 1 << 24) > 0);
	snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
	spin_in(dlopen(path, RTLD_NOW));
}

MAIN_WITH_MODES(MODE(plain), MODE(jailed), MODE(deleted), MODE(in_memory))
