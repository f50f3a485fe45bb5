#include "base/sys.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/mask.h"

/* A closed pipe or a size limit also raises a signal, which would kill the program. */
static void discard_signal(int signal, signal_mask pending_before)
{
	signal_mask wanted = mask_of(signal);
	struct timespec no_wait = { 0 };

	if (!(pending_before & wanted))
		SYS(rt_sigtimedwait, &wanted, NULL, &no_wait, sizeof wanted);
}

bool sys_is_filtered(void)
{
	return SYS(prctl, PR_GET_SECCOMP, 0, 0, 0, 0) > 0;
}

bool sys_wait_for_room(int fd)
{
	struct pollfd wanted = { .fd = fd, .events = POLLOUT };
	struct timespec patience = { .tv_sec = 1 };

	return SYS(ppoll, &wanted, 1, &patience, NULL, 0) != 0;
}

int sys_write_all(int fd, const void *data, size_t size)
{
	const char *next = data;
	signal_mask pending = 0;

	SYS(rt_sigpending, &pending, sizeof pending);
	while (size > 0) {
		long written = SYS(write, fd, next, size);

		if (written == -EINTR || (written == -EAGAIN && sys_wait_for_room(fd)))
			continue;
		if (written == -EPIPE || written == -EFBIG)
			discard_signal(written == -EPIPE ? SIGPIPE : SIGXFSZ, pending);
		if (written <= 0)
			return written ? (int)written : -EIO;
		next += written;
		size -= (size_t)written;
	}
	return 0;
}
