#include "base/os/pages.h"

#include <sys/mman.h>

#include "base/os/sys.h"

static void *address_or_null(long result)
{
	return result < 0 ? NULL : (void *)result;
}

static void *map(size_t size, int flags)
{
	return address_or_null(SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0));
}

void *pages_map(size_t size)
{
	return map(size, 0);
}

void *pages_map_resident(size_t size)
{
	return map(size, MAP_POPULATE);
}

void *pages_grow(void *pages, size_t size, size_t new_size)
{
	if (!pages)
		return pages_map(new_size);
	return address_or_null(SYS(mremap, pages, size, new_size, MREMAP_MAYMOVE));
}

void pages_unmap(void *pages, size_t size)
{
	if (pages)
		SYS(munmap, pages, size);
}

void pages_discard(void *pages, size_t size)
{
	SYS(madvise, pages, size, MADV_DONTNEED);
}
