#include "base/os/sys.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

/* A closed pipe or a size limit also raises a signal, which would kill the program. */
static void discard_signal(int signal, signal_mask pending_before)
{
	signal_mask wanted = mask_of(signal);
	struct timespec no_wait = { 0 };

	if (!(pending_before & wanted))
		SYS(rt_sigtimedwait, &wanted, NULL, &no_wait, sizeof wanted);
}

int sys_open_to_write(int directory, const char *path, int flags)
{
	unsigned stopgaps = 0;
	int fd;

	/* Reads and writes of these fail, just as if they were still closed. */
	while ((fd = sys_open("/", O_PATH)) >= 0 && fd <= STDERR_FILENO)
		stopgaps |= 1U << fd;
	if (fd >= 0)
		SYS(close, fd);
	fd = (int)SYS(openat, directory, path, flags | O_WRONLY | O_CLOEXEC | O_NOCTTY, 0666);
	for (; stopgaps; stopgaps &= stopgaps - 1)
		SYS(close, __builtin_ctz(stopgaps));
	return fd;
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
