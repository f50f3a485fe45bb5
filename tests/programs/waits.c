/* Waits that follow a little work, for as many milliseconds as asked.  Prints how many ended early.
 */
#include <linux/io_uring.h>
#include <poll.h>
#include <sys/syscall.h>

#include "subject.h"

INLINED void count_early_ends(bool (*wait_in_full)(long round))
{
	long early = 0, until = microseconds_on(CLOCK_MONOTONIC) + 1000 * number(0);

	for (long round = 0; microseconds_on(CLOCK_MONOTONIC) < until; round++) {
		idle_loop(2000);
		early += !wait_in_full(round);
	}
	printf("%ld ended early\n", early);
}

UNCOUNTED bool sleep_in_some_way(long round)
{
	const struct timespec span = { .tv_nsec = 1000 };

	switch (round % 4) {
	case 0:
		return nanosleep(&span, NULL) == 0;
	case 1:
		return clock_nanosleep(CLOCK_MONOTONIC, 0, &span, NULL) == 0;
	case 2:
		return ppoll(NULL, 0, &span, NULL) == 0;
	default:
		return usleep(1) == 0;
	}
}

static void while_stopped(void)
{
	pid_t parent = getpid(), child = fork();

	REQUIRE(child >= 0);
	while (child == 0 && getppid() == parent) {
		kill(parent, SIGSTOP);
		usleep(20);
		kill(parent, SIGCONT);
		usleep(100);
	}
	if (child == 0)
		execlp("true", "true", NULL);
	count_early_ends(sleep_in_some_way);
}

static long ring;

UNCOUNTED bool wait_on_ring(long round)
{
	struct __kernel_timespec span = { .tv_nsec = 1000 + round % 2 };
	struct io_uring_getevents_arg limit = { .ts = (unsigned long)&span };

	return syscall(SYS_io_uring_enter, ring, 0, 1,
		       IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG, &limit, sizeof limit) == -1 &&
	       errno == ETIME;
}

static void on_a_ring(void)
{
	struct io_uring_params parameters = { 0 };

	ring = syscall(SYS_io_uring_setup, 4, &parameters);
	if (ring < 0 || !(parameters.features & IORING_FEAT_EXT_ARG))
		exit(CANNOT_RUN);
	count_early_ends(wait_on_ring);
}

/* Long enough for a sample to come before the wait returns. */
static void note(int signal)
{
	(void)signal;
	use_ms(12);
}

/* A wait that is taken up again after a sample must still end for the program's own signal. */
static void own_signal(void)
{
	long interrupted = 0;

	REQUIRE(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = note }, NULL) == 0);
	REPEAT(number(0)) {
		ualarm(1000, 200000);

		int result = left % 2 ? nanosleep(&(struct timespec){ .tv_sec = 20 }, NULL)
				      : poll(NULL, 0, 20000);

		interrupted += result == -1 && errno == EINTR;
	}
	ualarm(0, 0);
	printf("%ld ended early\n", interrupted);
}

MAIN_WITH_MODES(MODE(while_stopped), MODE(on_a_ring), MODE(own_signal))
