/* Programs that do one thing and then another. */
#include <libgmon.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "subject.h"

#pragma weak gmon_mark

COUNTED void warm_up(long ms)
{
	call_leaf(111);
	use_ms(ms);
}

COUNTED void serve(long ms)
{
	call_leaf(222);
	use_ms(ms);
}

/* Prints the seconds from the start to the middle of the sleep between them. */
static void two_stages(void)
{
	long started = microseconds_on(CLOCK_MONOTONIC);

	warm_up(300);
	usleep(200000);
	printf("%f\n", (double)(microseconds_on(CLOCK_MONOTONIC) - started) / 1e6);
	usleep(200000);
	work(100);
	serve(300);
	NO_TAIL_CALL();
}

static void frames(void)
{
	REPEAT(number(0)) {
		gmon_mark("draw");
		call_leaf(3);
		gmon_mark("shown");
		call_leaf(100);
	}
	gmon_mark("closing");
	serve(0);
	gmon_mark("closed");
	leaf();
}

static pthread_barrier_t barrier;

static void *take_part(void *is_second)
{
	for (long step = 1; step <= 3; step++) {
		call_leaf(step * 1000);
		pthread_barrier_wait(&barrier);
		if (!is_second)
			gmon_mark(step == 1 ? "solve" : step == 2 ? "write" : "end");
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static void team(void)
{
	pthread_barrier_init(&barrier, NULL, 2);
	in_threads(2, take_part);
}

static void *end_at_once(void *name)
{
	pthread_setname_np(pthread_self(), name);
	call_leaf(2);
	return NULL;
}

static void *end_late(void *unused)
{
	pthread_setname_np(pthread_self(), "brief");
	work(100);
	return unused;
}

static void churn(void)
{
	REPEAT(number(0))
		pthread_join(start_thread(end_at_once, left % 2 ? "brief" : "other"), NULL);
	pthread_join(start_thread(end_late, NULL), NULL);
}

/* Makes 1, 10 and 100 calls, at 0, 0.6 and 1.6 s.  No tick is likely to hit it. */
static void nearly_idle(void)
{
	call_leaf(1);
	usleep(600000);
	call_leaf(10);
	usleep(1000000);
	call_leaf(100);
}

static void *sleep_for_ever(void *unused)
{
	pause();
	return unused;
}

UNCOUNTED bool waits_by(const char *how)
{
	return strcmp(operands[0], how) == 0;
}

/* Each line of input is a number of calls to make, or a command; each gets a line in answer. */
static void server(void)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };

	if (waits_by("thread"))
		start_thread(sleep_for_ever, NULL);
	for (char line[256]; puts("ready"), fflush(stdout), true;) {
		if (waits_by("poll"))
			REQUIRE(poll(&input, 1, 600000) == 1);
		if (waits_by("raw"))
			REQUIRE(syscall(SYS_ppoll, &input, 1, NULL, NULL, 0) == 1);

		ssize_t size = read(STDIN_FILENO, line, sizeof line - 1);

		REQUIRE(size >= 0);
		line[size] = '\0';
		if (size == 0)
			return;
		call_leaf(strtol(line, NULL, 10));
		if (line[0] == 'w')
			work(200);
		if (line[0] == '.')
			REQUIRE(system(line) == 0);
	}
}

static void socket_with_limit(void)
{
	const struct timeval limit = { .tv_sec = 2 };
	int ends[2];

	REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
	puts("ready");
	fflush(stdout);
	REQUIRE(read(ends[0], &(char){ 0 }, 1) == -1 && errno == EAGAIN);
}

/* Calls leaf() 10,000 times a second by the wall clock, and spins between. */
static void *keep_time(void *unused)
{
	long started = microseconds_on(CLOCK_MONOTONIC);

	pthread_setname_np(pthread_self(), "spinner");
	for (long calls = 0;; idle_loop(20000))
		for (; calls < (microseconds_on(CLOCK_MONOTONIC) - started) / 100; calls++)
			leaf();
	return unused;
}

static void steady(void)
{
	warm_up(100);
	start_thread(keep_time, NULL);
	server();
}

/* Nearly every sample has hundreds of frames that no other has. */
COUNTED void wander(long depth, unsigned long path)
{
	if (depth == 0) {
		work(1);
	} else if (path >> 40 & 1) {
		wander(depth - 1, path * 6364136223846793005 + 1);
	} else {
		wander(depth - 1, path * 2862933555777941757 + 3);
		leaf();
	}
	NO_TAIL_CALL();
}

static void endless_stacks(void)
{
	REPEAT(number(0))
		wander(480, (unsigned long)left * 0x9e3779b97f4a7c15);
}

MAIN_WITH_MODES(MODE(endless_stacks), MODE(two_stages), MODE(frames), MODE(team), MODE(churn),
		MODE(nearly_idle), MODE(server), MODE(socket_with_limit), MODE(steady))
