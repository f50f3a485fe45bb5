/*
 * accuracy WORKLOAD [SCALE [LEAST]]: divides its time between first(), second() and third() in a
 * way that is hard to sample, and prints the CPU seconds of each by the kernel's clocks, callees
 * included.  Loops go on until each has LEAST seconds.  With no argument it lists the workloads.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

#define INLINED __attribute__((always_inline, no_instrument_function)) static inline

#define MS 1000L
#define SECOND 1000000L

enum { FUNCTIONS = 3 };

/* What a function does for a number of microseconds. */
enum job {
	SPIN,
	SPIN_TO_TIME,
	POLL,
	NAP,
	FORMAT,
	READ,
	POPULATE,
	POPULATE_ONCE,
	WATCH_CLOCK,
	SERVE,
	RETURN
};

static double scale = 1, least_ns, rounds_per_us;
static long tick_us, deadline, variant;
static int random_device, there[2], back[2];
static _Atomic int64_t true_ns[FUNCTIONS];

INLINED int64_t ns_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

INLINED int64_t cycles(void)
{
#ifdef __x86_64__
	return (int64_t)__builtin_ia32_rdtsc();
#else
	int64_t count;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#endif
}

/* The last two keep time without a call that a library could see. */
static _Thread_local enum { BY_CLOCK, BY_CYCLES, BY_THREAD } pace;
static double us_at_cycle_0, us_per_cycle;
static _Atomic long published_us;

INLINED long now_us(void)
{
	if (pace == BY_CYCLES)
		return (long)(us_at_cycle_0 + us_per_cycle * (double)cycles());
	return pace == BY_THREAD ? published_us : ns_on(CLOCK_MONOTONIC) / 1000;
}

INLINED void spin(long us)
{
	unsigned long state = 1;

	for (long left = (long)((double)us * rounds_per_us); left > 0; left--) {
		state = state * 3 + (state >> 7);
		__asm__ volatile("" : "+r"(state));
	}
}

INLINED void check(int succeeded)
{
	if (!succeeded) {
		perror("accuracy");
		exit(1);
	}
}

INLINED void populate(size_t size)
{
	void *pages =
		mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	check(pages != MAP_FAILED && munmap(pages, size) == 0);
}

INLINED void do_one_step(enum job job)
{
	char bytes[16384];

	switch (job) {
	case POLL:
		spin(4);
		usleep(50);
		break;
	case NAP:
		spin(40);
		usleep(200);
		break;
	case FORMAT:
		for (int i = 0; i < 100; i++)
			snprintf(bytes, sizeof bytes, "%e", 1.1 * i);
		break;
	case READ:
		check(read(random_device, bytes, sizeof bytes) > 0);
		break;
	case POPULATE:
		populate(64 << 20);
		break;
	case WATCH_CLOCK:
		spin(20);
		ns_on(CLOCK_THREAD_CPUTIME_ID);
		break;
	case SERVE:
		spin(60);
		check(write(there[1], "", 1) == 1 && read(back[0], bytes, 1) == 1);
		break;
	default:
		spin(5);
	}
}

/* Inlined, since a flat profile would give the time to this function and not to its caller. */
INLINED void perform(enum job job, long us)
{
	char byte;

	if (job == SPIN) {
		spin(us);
	} else if (job == POPULATE_ONCE) {
		populate((size_t)us * 4096);
	} else if (job == RETURN) {
		while (read(there[0], &byte, 1) == 1) {
			spin(us);
			check(write(back[1], &byte, 1) == 1);
		}
	} else {
		for (long until = now_us() + us; now_us() < until;)
			do_one_step(job);
	}
}

#define MEASURED(name)                                                                             \
	KEEP static void name(enum job job, long us)                                               \
	{                                                                                          \
		perform(job, us);                                                                  \
		BARRIER();                                                                         \
	}

MEASURED(first)
MEASURED(second)
MEASURED(third)

static void timed(int index, enum job job, long us)
{
	static void (*const functions[])(enum job, long) = { first, second, third };
	int64_t before = ns_on(CLOCK_THREAD_CPUTIME_ID);

	functions[index](job, us);
	true_ns[index] += ns_on(CLOCK_THREAD_CPUTIME_ID) - before;
}

static long scaled(long us)
{
	return (long)((double)us * scale);
}

INLINED bool is_short(int index)
{
	return (double)true_ns[index] < least_ns;
}

INLINED bool goes_on(long us)
{
	return us < deadline || is_short(0) || is_short(1) || is_short(2);
}

/* 60, 30 and 10% of US. */
static void divide(long us)
{
	timed(0, SPIN, us * 6 / 10);
	timed(1, SPIN, us * 3 / 10);
	timed(2, SPIN, us / 10);
}

static void sleep_until(long us)
{
	struct timespec time = { us / SECOND, us % SECOND * 1000 };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL))
		continue;
}

/* The coarse clock moves at the tick. */
static long wait_for_tick(void)
{
	for (int64_t before = ns_on(CLOCK_MONOTONIC_COARSE);
	     ns_on(CLOCK_MONOTONIC_COARSE) == before;)
		continue;
	return now_us();
}

/* Each thread gets its number, from 0. */
static void in_threads(long count, void *(*start)(void *))
{
	pthread_t ids[64];

	for (long i = 0; i < count; i++)
		check(pthread_create(&ids[i], NULL, start, (void *)i) == 0);
	for (long i = 0; i < count; i++)
		pthread_join(ids[i], NULL);
}

static void *steady(void *unused)
{
	divide(scaled(SECOND));
	return unused;
}

static void *job_then_spin(void *unused)
{
	timed(0, (enum job)variant, scaled(600 * MS));
	timed(1, SPIN, scaled(400 * MS));
	return unused;
}

/* A tick's signal waits for the end of the long call, and so comes soon before the next tick's. */
static void *after_long_calls(void *unused)
{
	for (unsigned seed = 1; goes_on(now_us());) {
		timed(0, POPULATE_ONCE, 2000 + rand_r(&seed) % 2000);
		timed(1, READ, 1000);
		timed(2, SPIN, 1000);
	}
	return unused;
}

static void *polling(void *number)
{
	timed(!number, number ? POLL : SPIN, scaled(number ? 1500 * MS : 500 * MS));
	while (is_short(!number))
		timed(!number, number ? POLL : SPIN, 100 * MS);
	return NULL;
}

static void *bursts(void *number)
{
	for (unsigned seed = (unsigned)(long)number; goes_on(now_us()); usleep(100))
		divide(300 + rand_r(&seed) % 1500);
	return NULL;
}

static void *kilohertz(void *unused)
{
	for (long next = wait_for_tick(); goes_on(next); sleep_until(next += MS))
		divide(700);
	return unused;
}

/* The same as divide(), by the time of day. */
static void divide_from(long start, long us)
{
	timed(0, SPIN_TO_TIME, start + us * 6 / 10 - now_us());
	timed(1, SPIN_TO_TIME, start + us * 9 / 10 - now_us());
	timed(2, SPIN_TO_TIME, start + us - now_us());
}

/* It sleeps for VARIANT hundredths of the tick. */
static void *sleep_in_each_tick(void *unused)
{
	prctl(PR_SET_TIMERSLACK, 1);
	for (long start = wait_for_tick() + tick_us * 7 / 10; goes_on(start); start += tick_us) {
		sleep_until(start);
		divide_from(start, tick_us - tick_us * variant / 100);
	}
	return unused;
}

static void *tick_long_loop(void *unused)
{
	for (long start = wait_for_tick(); goes_on(start); start += tick_us)
		divide_from(start, tick_us);
	return unused;
}

static void *paced_by_cycles(void *unused)
{
	int64_t ns = ns_on(CLOCK_MONOTONIC), first_cycle = cycles();

	usleep(200 * MS);
	ns_on(CLOCK_MONOTONIC);
	us_per_cycle =
		(double)(ns_on(CLOCK_MONOTONIC) - ns) / 1e3 / (double)(cycles() - first_cycle);
	us_at_cycle_0 = (double)ns / 1e3 - us_per_cycle * (double)first_cycle;
	pace = BY_CYCLES;
	return tick_long_loop(unused);
}

static void *paced_by_thread(void *number)
{
	static atomic_bool has_ended;

	while (!number && !has_ended)
		published_us = now_us();
	while (!published_us)
		continue;
	pace = BY_THREAD;
	if (number)
		tick_long_loop(NULL);
	has_ended = true;
	return NULL;
}

/* It reads the clock only to wait for the next millisecond. */
static void *busy_waiting(void *unused)
{
	for (long next = wait_for_tick() + MS; goes_on(next); next += MS) {
		timed(0, SPIN, 500);
		timed(1, SPIN, 200);
		/* On a crowded CPU it could never catch up. */
		while (next < now_us())
			next += MS;
		timed(2, SPIN_TO_TIME, next - now_us());
	}
	return unused;
}

/* Perf events see none of its system calls, and ticks all or none, as VARIANT% of a tick has it. */
static void *call_in_each_tick(void *unused)
{
	for (long start = wait_for_tick() + tick_us * variant / 100; goes_on(start);
	     start += tick_us) {
		timed(0, SPIN_TO_TIME, start + tick_us / 4 - now_us());
		timed(1, READ, start + tick_us * 6 / 10 - now_us());
		timed(2, SPIN_TO_TIME, start + tick_us - now_us());
	}
	return unused;
}

static void *between_ticks(void *unused)
{
	for (long next = wait_for_tick(); next < deadline - scaled(400 * MS); next += tick_us) {
		sleep_until(next + tick_us / 10);
		timed(0, SPIN, tick_us / 2);
	}
	timed(1, SPIN, scaled(400 * MS));
	return unused;
}

static void *live_briefly(void *unused)
{
	divide(variant);
	return unused;
}

static void *start_threads(void *unused)
{
	while (goes_on(now_us()))
		in_threads(2, live_briefly);
	return unused;
}

static void *oversubscribed(void *number)
{
	for (unsigned seed = (unsigned)(long)number; goes_on(now_us());)
		divide(10 * MS + rand_r(&seed) % (30 * MS));
	return NULL;
}

/* Reading its CPU clock lets the scheduler preempt a thread between ticks. */
static void *clock_watchers(void *number)
{
	int watches = (long)number % 2 == 0;

	timed(!watches, watches ? WATCH_CLOCK : SPIN_TO_TIME, deadline - now_us());
	return NULL;
}

static void *ping_pong(void *number)
{
	if (number) {
		timed(1, RETURN, 20);
	} else {
		timed(0, SERVE, deadline - now_us());
		close(there[1]);
	}
	return NULL;
}

/* Where pieces are shorter than a tick, chance decides each sample, so those run for longer. */
static const struct workload {
	const char *name;
	void *(*run)(void *number);
	long threads, ms; /* 0 threads is the main one; MS sets the deadline, if there is one */
	long variant;
} workloads[] = {
	{ "steady", steady, 0, 0, 0 },
	{ "in_library", job_then_spin, 0, 0, FORMAT },
	{ "in_kernel", job_then_spin, 0, 0, READ },
	{ "long_calls", job_then_spin, 0, 0, POPULATE },
	{ "after_long_calls", after_long_calls, 0, 2000, 0 },
	{ "after_naps", job_then_spin, 0, 0, NAP },
	{ "polling", polling, 2, 0, 0 },
	{ "bursts", bursts, 2, 2000, 0 },
	{ "ping_pong", ping_pong, 2, 1500, 0 },
	{ "kilohertz", kilohertz, 0, 2000, 0 },
	{ "briefly_asleep", sleep_in_each_tick, 0, 2000, 10 },
	/* Its CPU time for a turn is near the sampling period, but no round figure. */
	{ "near_period", sleep_in_each_tick, 0, 2000, 5 },
	/* On a slow host, the timer of so short a sleep can be due before the thread blocks. */
	{ "hardly_asleep", sleep_in_each_tick, 0, 2000, 1 },
	{ "tick_long_loop", tick_long_loop, 0, 1500, 0 },
	{ "paced_by_cycles", paced_by_cycles, 0, 1700, 0 },
	{ "paced_by_thread", paced_by_thread, 2, 1500, 0 },
	{ "busy_waiting", busy_waiting, 0, 1500, 0 },
	{ "calls_at_ticks", call_in_each_tick, 0, 1500, 60 },
	{ "calls_off_ticks", call_in_each_tick, 0, 1500, 0 },
	{ "between_ticks", between_ticks, 0, 1500, 0 },
	{ "short_threads", start_threads, 0, 2500, 3000 },
	{ "tiny_threads", start_threads, 0, 2000, 500 },
	{ "oversubscribed", oversubscribed, 16, 1000, 0 },
	{ "clock_watchers", clock_watchers, 8, 1000, 0 },
};

static void calibrate(void)
{
	enum { ROUNDS = 2000000 };
	int64_t before = ns_on(CLOCK_THREAD_CPUTIME_ID);
	struct timespec tick;

	rounds_per_us = 1;
	spin(ROUNDS);
	rounds_per_us = ROUNDS * 1e3 / (double)(ns_on(CLOCK_THREAD_CPUTIME_ID) - before);
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	tick_us = tick.tv_nsec / 1000;
}

static void run(const struct workload *workload)
{
	calibrate();
	variant = workload->variant;
	random_device = open("/dev/urandom", O_RDONLY);
	check(random_device >= 0 && pipe(there) == 0 && pipe(back) == 0);
	deadline = now_us() + scaled(workload->ms * MS);
	if (workload->threads)
		in_threads(workload->threads, workload->run);
	else
		workload->run(NULL);
	printf("%f %f %f\n", (double)true_ns[0] / 1e9, (double)true_ns[1] / 1e9,
	       (double)true_ns[2] / 1e9);
}

int main(int count, char **arguments)
{
	if (count > 2)
		scale = strtod(arguments[2], NULL);
	if (count > 3)
		least_ns = 1e9 * strtod(arguments[3], NULL);
	for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
		if (count == 1) {
			puts(workloads[i].name);
		} else if (strcmp(arguments[1], workloads[i].name) == 0) {
			run(&workloads[i]);
			return 0;
		}
	}
	if (count > 1)
		fprintf(stderr, "accuracy: no workload is called %s\n", arguments[1]);
	return count > 1;
}
