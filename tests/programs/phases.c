/* Programs that do one thing and then another. */
#include <libgmon.h>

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

MAIN_WITH_MODES(MODE(two_stages), MODE(frames), MODE(team), MODE(churn))
