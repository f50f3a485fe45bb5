/* With -DLIBRARY, a library with ifuncs; with -DUSER, one that points to them; else a host. */
#ifdef LIBRARY
static int doubled(int n)
{
	return 2 * n;
}

static int (*resolve(void))(int)
{
	return doubled;
}

/* One is bound by name and the other by address, which the linker sorts differently. */
int a_twice(int n) __attribute__((ifunc("resolve")));
static int own_twice(int n) __attribute__((ifunc("resolve")));

int entry(int n)
{
	return a_twice(own_twice(n));
}
#elif defined USER
int a_twice(int n);
int (*borrowed)(int) = a_twice;
#else
#include <dlfcn.h>
#include <stddef.h>

__attribute__((noinline)) int try(void *library)
{
	int (*entry)(int) = (int (*)(int))dlsym(library, "entry");

	return entry && entry(2) == 8;
}

int main(int argc, char **argv)
{
	return !(argc == 2 && try(RTLD_DEFAULT) && try(dlopen(argv[1], RTLD_NOW)));
}
#endif
