/* threads idle|churn|switch|mark|nothing AMOUNT: what threads cost, apart from their calls. */
#include <libgmon.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

#pragma weak gmon_mark

#ifdef TEXT_BYTES
#define AS_TEXT(number) #number
#define PAD_TEXT(bytes) __asm__(".text\n.fill " AS_TEXT(bytes) ", 1, 0\n")
PAD_TEXT(TEXT_BYTES);
#endif

KEEP static void *do_nothing(void *unused)
{
	BARRIER();
	return unused;
}

KEEP static void *stay_idle(void *unused)
{
	pause();
	return unused;
}

KEEP static void *keep_yielding(void *unused)
{
	for (long i = 0; i < amount / 2; i++)
		sched_yield();
	return unused;
}

static double nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Prints the process's CPU time in each of some SECONDS. */
static int idle(unsigned seconds)
{
	pthread_t id;

	for (long i = 0; i < amount; i++)
		if (pthread_create(&id, NULL, stay_idle, NULL))
			return 1;
	while (seconds-- > 0) {
		double before = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);

		sleep(1);
		printf("%f\n", (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - before) / 1e9);
	}
	return 0;
}

static int churn(void)
{
	pthread_t id;

	for (long i = 0; i < amount; i++)
		if (pthread_create(&id, NULL, do_nothing, NULL) || pthread_join(id, NULL))
			return 1;
	return 0;
}

/* Two threads on one CPU, so that each yield is one context switch. */
static int switch_often(void)
{
	cpu_set_t one;
	pthread_t id;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	if (sched_setaffinity(0, sizeof one, &one) ||
	    pthread_create(&id, NULL, keep_yielding, NULL))
		return 1;
	keep_yielding(NULL);
	return pthread_join(id, NULL);
}

/* Prints the cost of one, for each of some bursts that the log has room for. */
static int mark(void)
{
	for (int burst = 0; burst < 50; burst++) {
		double started = nanoseconds(CLOCK_MONOTONIC);

		for (long i = 0; i < amount; i++)
			gmon_mark("frame");
		printf("%f\n", (nanoseconds(CLOCK_MONOTONIC) - started) / (double)amount);
		usleep(15000);
	}
	return 0;
}

int main(int count, char **arguments)
{
	const char *mode = count > 2 ? arguments[1] : "nothing";

	amount = count > 2 ? strtol(arguments[2], NULL, 10) : 0;
	if (strcmp(mode, "idle") == 0)
		return idle(count > 3 ? (unsigned)strtol(arguments[3], NULL, 10) : 0);
	if (strcmp(mode, "churn") == 0)
		return churn();
	if (strcmp(mode, "switch") == 0)
		return switch_often();
	return strcmp(mode, "mark") == 0 ? mark() : 0;
}
