#include "base/os/pages.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/os/sys.h"

enum {
	FIRST_ARENA = 1024 * 1024,
	MOST_ARENAS = 128,
	/* Block sizes come in four steps to each doubling, so at most a fifth of a block is spare.
	 */
	STEPS = 4,
	SIZE_CLASSES = 128,
};

/* A page's address and a number of 28 bits, which change together in one atomic step. */
typedef uint64_t packed;

enum { NUMBER_BITS = 28, ADDRESS_SHIFT = 12, NUMBER_MASK = (1 << NUMBER_BITS) - 1 };

static size_t page = 4096;

/* What is left of the newest arena, and its length in pages. */
static _Atomic packed unused;

/* Lists linked through each block's first word.  The number counts changes, to stop a stale pop. */
static _Atomic packed free_blocks[SIZE_CLASSES];

static struct {
	_Atomic uintptr_t start;
	_Atomic size_t size;
} arenas[MOST_ARENAS];

static atomic_size_t arena_count, arena_bytes;
static atomic_bool program_locks_memory;

static packed pack(uintptr_t address, size_t number)
{
	return address >> ADDRESS_SHIFT << NUMBER_BITS | (number & NUMBER_MASK);
}

static uintptr_t address_in(packed word)
{
	return word >> NUMBER_BITS << ADDRESS_SHIFT;
}

void pages_start(size_t page_size)
{
	page = page_size;
}

/* Round *SIZE up to a block's size, and return that size's class. */
static size_t round_to_class(size_t *size)
{
	size_t pages = (*size + page - 1) / page, shift = 0;

	while (pages > (size_t)2 * STEPS << shift)
		shift++;
	pages = (pages + ((size_t)1 << shift) - 1) >> shift;
	*size = (pages << shift) * page;
	return shift * STEPS + pages;
}

static void unlock(uintptr_t start, size_t size)
{
	/* A filter that has let the program lock memory allows this too. */
	if (program_locks_memory || !sys_has_unknown_filter())
		SYS(munlock, start, size);
}

/* Under MCL_FUTURE a new mapping is locked and filled, but one that is unlocked may then grow. */
static long map_unlocked(size_t size, int protection, int flags, int fd)
{
	long seed = SYS(mmap, NULL, page, protection, flags, fd, 0);

	if (seed < 0)
		return seed;
	unlock((uintptr_t)seed, page);

	long whole = SYS(mremap, seed, page, size, MREMAP_MAYMOVE);

	if (whole < 0)
		SYS(munmap, seed, page);
	return whole;
}

static size_t room_in_budget(void)
{
	uint64_t address_space = sys_limit(RLIMIT_AS), data = sys_limit(RLIMIT_DATA);
	size_t budget = (address_space < data ? address_space : data) / 4, used = arena_bytes;

	return budget > used ? (budget - used) & -page : 0;
}

/* Returns the start of an arena of *SIZE bytes, which is at least LEAST; or 0. */
static uintptr_t map_arena(size_t least, size_t *size)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
	size_t room = room_in_budget(), quarter = arena_bytes / 4 & -page;
	long start = -ENOMEM;

	if (least > room || arena_count >= MOST_ARENAS)
		return 0;
	*size = quarter > FIRST_ARENA ? quarter : FIRST_ARENA;
	if (*size > least && *size <= room)
		start = map_unlocked(*size, PROT_READ | PROT_WRITE, flags, -1);
	if (start < 0)
		start = map_unlocked(*size = least, PROT_READ | PROT_WRITE, flags, -1);
	if (start < 0)
		return 0;
	/* Most of a thread's block is never touched, and a huge page would make it all resident. */
	SYS(madvise, start, *size, MADV_NOHUGEPAGE);
	arena_bytes += *size;

	size_t number = arena_count++;

	if (number < MOST_ARENAS) {
		arenas[number].start = (uintptr_t)start;
		arenas[number].size = *size;
	}
	return (uintptr_t)start;
}

static void *cut_from_arena(size_t size)
{
	size_t pages = size / page, arena_size;
	packed left = unused;

	while ((left & NUMBER_MASK) >= pages)
		if (atomic_compare_exchange_weak(&unused, &left,
						 pack(address_in(left) + size, left - pages)))
			return (void *)address_in(left);

	uintptr_t start = map_arena(size, &arena_size);

	if (start && (arena_size - size) / page > (unused & NUMBER_MASK))
		unused = pack(start + size, (arena_size - size) / page);
	return (void *)start;
}

void *pages_allocate(size_t size)
{
	size_t class = round_to_class(&size);

	if (class >= SIZE_CLASSES)
		return NULL;
	for (packed head = free_blocks[class]; address_in(head);) {
		_Atomic uintptr_t *link = (_Atomic uintptr_t *)address_in(head);

		if (atomic_compare_exchange_weak(&free_blocks[class], &head,
						 pack(*link, head + 1))) {
			*link = 0;
			return (void *)link;
		}
	}
	return cut_from_arena(size);
}

void pages_make_resident(void *pages, size_t size)
{
	SYS(madvise, pages, size, MADV_POPULATE_WRITE);
}

void *pages_grow(void *pages, size_t size, size_t new_size)
{
	void *grown = pages_allocate(new_size);

	if (grown && pages) {
		pages_make_resident(grown, size);
		memcpy(grown, pages, size);
		pages_free(pages, size);
	}
	return grown;
}

void pages_free(void *pages, size_t size)
{
	if (!pages)
		return;

	_Atomic packed *list = &free_blocks[round_to_class(&size)];
	packed head = *list;

	pages_discard(pages, size);
	do
		*(_Atomic uintptr_t *)pages = address_in(head);
	while (!atomic_compare_exchange_weak(list, &head, pack((uintptr_t)pages, head + 1)));
}

void pages_discard(void *pages, size_t size)
{
	/* The kernel refuses this for locked memory. */
	if (SYS(madvise, pages, size, MADV_DONTNEED) < 0)
		memset(pages, 0, size);
}

long pages_map_file(int fd, size_t size)
{
	long start = map_unlocked(size, PROT_READ, MAP_SHARED, fd);

	if (start > 0)
		SYS(madvise, start, size, MADV_DONTFORK);
	return start;
}

bool pages_are_ours(uintptr_t address)
{
	for (size_t i = 0; i < MOST_ARENAS; i++)
		if (address - arenas[i].start < arenas[i].size)
			return true;
	return false;
}

void pages_unlock(void)
{
	program_locks_memory = true;
	for (size_t i = 0; i < MOST_ARENAS; i++)
		if (arenas[i].size)
			unlock(arenas[i].start, arenas[i].size);
}
