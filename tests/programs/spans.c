/* Spans, used well and badly.  The first argument names the case. */
#include <libgmon.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile long sink, handled;

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void span(const char *label, int count)
{
	while (count-- > 0) {
		gmon_span_begin(label);
		gmon_span_end(label);
	}
}

KEEP void step(void)
{
	for (int i = 0; i < 2000; i++)
		sink++;
}

KEEP long compute(void)
{
	long steps = 0;

	for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.15;
	     seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (int i = 0; i < 100; i++, steps++)
			step();
	return steps;
}

KEEP void doze(void)
{
	usleep(300000);
	sink++;
}

/* Prints, for two long spans, the least and the most that each can have taken; and the steps. */
static void causes(void)
{
	long steps = 0;

	for (int i = 0; i < 1000; i++) {
		double before = seconds_on(CLOCK_MONOTONIC);

		gmon_span_begin("turn");

		double start = seconds_on(CLOCK_MONOTONIC);

		step();
		if (i == 300)
			steps = compute();
		if (i == 600)
			doze();

		double end = seconds_on(CLOCK_MONOTONIC);

		gmon_span_end("turn");
		if (i == 300 || i == 600)
			printf("%f %f ", end - start, seconds_on(CLOCK_MONOTONIC) - before);
	}
	printf("%ld\n", steps);
}

static void misuse(void)
{
	char label[200];

	gmon_span_begin("outer");
	gmon_span_begin("outer");
	gmon_span_begin("crossing");
	gmon_span_end("outer");
	gmon_span_end("outer");
	gmon_span_end("crossing");
	gmon_span_end("stray");
	for (int i = 0; i < 5000; i++)
		gmon_span_begin("open");
	span(NULL, 1);
	for (int i = 0; i < 6; i++) {
		snprintf(label, sizeof label, "reused %d", i % 2);
		span(label, 1);
		snprintf(label, sizeof label, "%0150d", i);
		span(label, 1);
	}
	gmon_span_begin("paused");
	gmon_pause();
	span("paused", 7);
	gmon_resume();
	gmon_span_end("paused");
}

static void labels(void)
{
	char label[16];

	for (int i = 0; i < 1030; i++) {
		snprintf(label, sizeof label, "%d", i);
		span(label, 1);
	}
}

static void restart(void)
{
	span("kept", 100);
	gmon_span_begin("cut");
	gmon_reset();
	gmon_span_end("cut");
	span("kept", 20);
	gmon_span_begin("forked");

	pid_t child = fork();

	gmon_span_end("forked");
	span("kept", child ? 1 : 300);
	wait(NULL);
}

static void on_alarm(int signal)
{
	(void)signal;
	span("busy", 1);
	handled++;
}

/* Prints how many spans there were. */
static void signals(void)
{
	long count = 0;

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	for (; handled < 200; count += 100)
		span("busy", 100);
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", count + handled);
}

static void *work(void *unused)
{
	span("job", 50);
	gmon_span_begin("left");
	return unused;
}

/* Prints the KiB by which the later threads raised the peak of memory. */
static void threads(void)
{
	struct rusage early = { 0 }, late;

	for (int round = 0; round < 250; round++) {
		pthread_t ids[4];

		for (int i = 0; i < 4; i++)
			pthread_create(&ids[i], NULL, work, NULL);
		for (int i = 0; i < 4; i++)
			pthread_join(ids[i], NULL);
		if (round == 50)
			getrusage(RUSAGE_SELF, &early);
	}
	getrusage(RUSAGE_SELF, &late);
	printf("%ld\n", late.ru_maxrss - early.ru_maxrss);
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "causes", causes },   { "misuse", misuse },   { "labels", labels },
		      { "restart", restart }, { "signals", signals }, { "threads", threads } };

	for (size_t i = 0; count == 2 && i < sizeof cases / sizeof *cases; i++)
		if (strcmp(arguments[1], cases[i].name) == 0)
			return cases[i].run(), 0;
	return 2;
}
