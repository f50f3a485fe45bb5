/*
 * Sleeps and waits, for libgmon.so.0.
 *
 * The kernel restarts one that SIGSTOP or a debugger has interrupted, unless a handler runs on the
 * way; and a tick can hit just then.  Before Linux 5.10, any tick inside the call can end it.  So
 * a wait that ends with EINTR, when only a sample has run, is taken up again for the time left.
 * That also lets `gmon ctl` wake a process that waits here.
 */
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/msg.h>
#include <sys/select.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/os/libc_versions.h"
#include "base/os/link.h"
#include "base/os/quick_clock.h"
#include "base/process/process.h"
#include "features/control/control.h"
#include "libgmon/sigaction_shim.h"
#include "profil/handler.h"
#include "profil/sample/skew.h"
#include "profil/sampling.h"

int __poll_chk(struct pollfd *fds, nfds_t count, int ms, size_t room);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *span, const sigset_t *mask,
		size_t room);

#define BETWEEN_REVIEWS_NS (10 * NS_PER_MS)

struct wait {
	unsigned samples;
	int saved_errno;
	int64_t began;
};

static void begin(struct wait *wait)
{
	static THREAD_LOCAL int64_t next_review_at;
	int64_t ns = process.is_started ? quick_clock_now() : 0;

	if (ns > next_review_at) {
		next_review_at = ns + BETWEEN_REVIEWS_NS;
		sampling_review_own(false);
	}
	skew_note_moment(&skew_own_phases, 0, (uint64_t)ns);
	*wait = (struct wait){ handler_samples_taken, errno, ns };
	sigaction_shim_wait = (uintptr_t)wait;
}

/* If it returns false, WAIT is over. */
static bool should_resume(struct wait *wait, bool was_interrupted)
{
	if (was_interrupted && wait->samples != handler_samples_taken &&
	    sigaction_shim_sees_handlers_of(control_signals_since(wait->samples)) &&
	    sigaction_shim_wait == (uintptr_t)wait) {
		wait->samples = handler_samples_taken;
		errno = wait->saved_errno;
		return true;
	}
	sigaction_shim_wait = 0;
	return false;
}

/* What is left of LIMIT, in its units.  A negative one is no limit. */
static int64_t units_left(const struct wait *wait, int64_t limit, int64_t unit_ns)
{
	int64_t left = limit - (clock_now() - wait->began) / unit_ns;

	return limit <= 0 ? limit : left > 0 ? left : 0;
}

/* The same for SPAN, in *LEFT.  One that is too long to count in nanoseconds stays whole. */
static const struct timespec *span_left(const struct wait *wait, const struct timespec *span,
					struct timespec *left)
{
	if (!span || span->tv_sec > UINT32_MAX)
		return span;
	*left = clock_timespec(units_left(wait, span->tv_sec * NS_PER_SECOND + span->tv_nsec, 1));
	return left;
}

/* NAME is called with FIRST, and then with AGAIN as long as only samples make it FAIL. */
#define WRAP_WHILE(fails, type, name, parameters, first, again)                                    \
	EXPORT type name parameters                                                                \
	{                                                                                          \
		__attribute__((unused)) struct timespec left;                                      \
		struct wait wait;                                                                  \
                                                                                                   \
		begin(&wait);                                                                      \
                                                                                                   \
		type result = LINK_NEXT(name) first;                                               \
                                                                                                   \
		while (should_resume(&wait, fails))                                                \
			result = LINK_NEXT(name) again;                                            \
		return result;                                                                     \
	}

#define WRAP(...) WRAP_WHILE(result == -1 && errno == EINTR, __VA_ARGS__)

/* For a call without a limit, with an absolute one, or whose limit the kernel counts down. */
#define WRAP_SAME(type, name, parameters, arguments)                                               \
	WRAP(type, name, parameters, arguments, arguments)

#define SPAN_LEFT span_left(&wait, span, &left)
#define MS_LEFT (int)units_left(&wait, ms, NS_PER_MS)

/* A sleep that is cut short says what is left of it, in REST, which may be SPAN itself. */
#define REST (rest ? rest : &left)

/* clang-format off */
WRAP(int, poll, (struct pollfd *fds, nfds_t count, int ms),
     (fds, count, ms), (fds, count, MS_LEFT))
WRAP(int, __poll_chk, (struct pollfd *fds, nfds_t count, int ms, size_t room),
     (fds, count, ms, room), (fds, count, MS_LEFT, room))
WRAP(int, ppoll,
     (struct pollfd *fds, nfds_t count, const struct timespec *span, const sigset_t *mask),
     (fds, count, span, mask), (fds, count, SPAN_LEFT, mask))
WRAP(int, __ppoll_chk,
     (struct pollfd *fds, nfds_t count, const struct timespec *span, const sigset_t *mask,
      size_t room),
     (fds, count, span, mask, room), (fds, count, SPAN_LEFT, mask, room))
WRAP(int, pselect,
     (int count, fd_set *in, fd_set *out, fd_set *urgent, const struct timespec *span,
      const sigset_t *mask),
     (count, in, out, urgent, span, mask), (count, in, out, urgent, SPAN_LEFT, mask))
WRAP(int, epoll_wait, (int fd, struct epoll_event *events, int most, int ms),
     (fd, events, most, ms), (fd, events, most, MS_LEFT))
WRAP(int, epoll_pwait,
     (int fd, struct epoll_event *events, int most, int ms, const sigset_t *mask),
     (fd, events, most, ms, mask), (fd, events, most, MS_LEFT, mask))
WRAP(int, sigtimedwait, (const sigset_t *set, siginfo_t *info, const struct timespec *span),
     (set, info, span), (set, info, SPAN_LEFT))
WRAP_SAME(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info), (set, info))
WRAP_SAME(int, select, (int count, fd_set *in, fd_set *out, fd_set *urgent, struct timeval *span),
	  (count, in, out, urgent, span))
WRAP_SAME(int, pause, (void), ())
WRAP_SAME(int, sigsuspend, (const sigset_t *mask), (mask))
WRAP_SAME(int, sem_timedwait, (sem_t *semaphore, const struct timespec *until), (semaphore, until))
WRAP_SAME(int, sem_clockwait, (sem_t *semaphore, clockid_t clock, const struct timespec *until),
	  (semaphore, clock, until))
WRAP_SAME(int, msgsnd, (int queue, const void *message, size_t size, int flags),
	  (queue, message, size, flags))
WRAP_SAME(ssize_t, msgrcv, (int queue, void *message, size_t size, long type, int flags),
	  (queue, message, size, type, flags))
WRAP(int, usleep, (useconds_t us), (us), ((useconds_t)units_left(&wait, us, NS_PER_US)))
WRAP(int, nanosleep, (const struct timespec *span, struct timespec *rest),
     (span, REST), (REST, REST))
WRAP_WHILE(result == EINTR, int, clock_nanosleep,
	   (clockid_t clock, int flags, const struct timespec *span, struct timespec *rest),
	   (clock, flags, span, REST), (clock, flags, flags & TIMER_ABSTIME ? span : REST, REST))
/* clang-format on */

static __typeof__(clock_nanosleep) own_sleep __attribute__((alias("clock_nanosleep")));

/* Not through libc's, which came with 2.28, nor through a clock_nanosleep() of the program's. */
EXPORT int thrd_sleep(const struct timespec *span, struct timespec *rest)
{
	int error = own_sleep(CLOCK_REALTIME, 0, span, rest);

	return error == EINTR ? -1 : error ? -2 : 0;
}

EXPORT unsigned sleep(unsigned seconds)
{
	struct timespec span = { .tv_sec = seconds }, left;
	struct wait wait;

	begin(&wait);

	unsigned unslept = LINK_NEXT(sleep)(seconds);

	/* It rounds down, so its result does not say whether it was cut short. */
	if (!should_resume(&wait, true))
		return unslept;
	return nanosleep(span_left(&wait, &span, &left), &left) == 0 ? 0 : (unsigned)left.tv_sec;
}
