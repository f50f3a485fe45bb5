/* A malloc that is itself built with -pg.  Prints how often it was called for the program. */
#include <stdatomic.h>

#include "subject.h"

static _Alignas(16) char arena[1 << 22];
static atomic_size_t used;

COUNTED void *carve(size_t size)
{
	return arena + atomic_fetch_add(&used, (size + 31) / 16 * 16) + 16;
}

void *malloc(size_t size)
{
	void *block = carve(size);

	NO_TAIL_CALL();
	return block;
}

void *calloc(size_t count, size_t size)
{
	return carve(count * size);
}

void *realloc(void *old, size_t size)
{
	return old ? memmove(carve(size), old, size) : carve(size);
}

void free(void *block)
{
	(void)block;
}

int main(void)
{
	void *(*volatile allocate)(size_t) = malloc;

	REPEAT(1000)
		REQUIRE(allocate(24));
	return 0;
}
