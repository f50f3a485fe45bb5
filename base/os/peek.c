#include "base/os/peek.h"

#include <linux/futex.h>
#include <string.h>

#include "base/os/sys.h"

/* No page is smaller, so a verdict on one address holds for its whole granule. */
enum { GRANULE = 4096 };

/*
 * A requeue of no waiters does nothing but read its word, and reports a fault as an error.  Unlike
 * process_vm_readv(), futex() passes every seccomp filter and emulator.
 */
static bool kernel_can_read(uintptr_t address)
{
	static int elsewhere;
	long result = SYS(futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &elsewhere, 0);

	return result >= 0 || result == -EAGAIN;
}

bool peek_readable(struct peek *peek, uintptr_t address, size_t size)
{
	if (address < GRANULE || address + size < address)
		return false;
	for (uintptr_t page = address / GRANULE; page <= (address + size - 1) / GRANULE; page++) {
		uintptr_t *remembered = &peek->readable[page % PEEK_REMEMBERED];

		if (*remembered != page && !kernel_can_read(page * GRANULE))
			return false;
		*remembered = page;
	}
	return true;
}

bool peek_copy(struct peek *peek, uintptr_t address, void *to, size_t size)
{
	if (!peek_readable(peek, address, size))
		return false;
	memcpy(to, (const void *)address, size);
	return true;
}

bool peek_string(struct peek *peek, const char *string)
{
	for (; peek_readable(peek, (uintptr_t)string, 1); string++)
		if (!*string)
			return true;
	return false;
}
