/* Calls made in every circumstance that could lose one. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "subject.h"

COUNTED void *worker(void *unused)
{
	REPEAT(250000)
		leaf();
	return unused;
}

static long comparisons;

COUNTED int compare(const void *left, const void *right)
{
	comparisons++;
	return *(const char *)left - *(const char *)right;
}

static void threads(void)
{
	char text[] = "a library calls back into the program";

	in_threads(8, worker);
	qsort(text, sizeof text, 1, compare);
	printf("%ld\n", comparisons);
}

static void billions(void)
{
	REPEAT(4300000000)
		leaf();
}

static atomic_long handled;
static sigjmp_buf escape;

/* The same call site as the interrupted code's, and so the same slot. */
COUNTED void shared_site(void)
{
	leaf();
	NO_TAIL_CALL();
}

COUNTED void on_alarm(int signal)
{
	(void)signal;
	shared_site();
	handled++;
}

COUNTED void jump_out(int signal)
{
	(void)signal;
	handled++;
	siglongjmp(escape, 1);
}

INLINED void set_alarms(void (*handler)(int), long us)
{
	signal(SIGALRM, handler);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, us }, { 0, us } }, NULL);
}

static void storm(void)
{
	long own = 0;

	set_alarms(on_alarm, 100);
	for (; handled < 2000; own++)
		shared_site();
	set_alarms(SIG_IGN, 0);
	printf("%ld\n", own + handled);
}

static void jumps(void)
{
	if (!sigsetjmp(escape, 1))
		set_alarms(jump_out, 300);
	while (handled < 300)
		shared_site();
	set_alarms(SIG_IGN, 0);
	in_threads(1, worker);
	REPEAT(1000)
		compare("a", "b");
	printf("%ld\n", (long)handled);
}

static pthread_key_t key;

/* Runs in each of libc's rounds of destructors, the last included. */
COUNTED void destructor(void *rounds)
{
	if ((long)rounds > 1)
		pthread_setspecific(key, (char *)rounds - 1);
}

UNCOUNTED void *set_key(void *unused)
{
	pthread_setspecific(key, (void *)4);
	return unused;
}

static void destructors(void)
{
	pthread_key_create(&key, destructor);
	REPEAT(25)
		in_threads(4, set_key);
}

COUNTED double mixed(int count, ...)
{
	double sum = 0;
	va_list rest;

	va_start(rest, count);
	while (count-- > 0) {
		sum += (double)va_arg(rest, long);
		sum += va_arg(rest, double);
	}
	va_end(rest);
	return sum;
}

#ifdef __x86_64__
#define OTHER_ABI __attribute__((ms_abi))
#else
#define OTHER_ABI
#endif

COUNTED OTHER_ABI double other_abi(long a, double b, long c, double d, long e)
{
	NO_TAIL_CALL();
	return (double)(a + c + e) + b + d;
}

COUNTED long realigned(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
	_Alignas(128) volatile long aligned = a;
	volatile char sized[b];

	sized[0] = 0;
	return aligned + b + c + d + e + f + g + h + i + sized[0];
}

/* A thread's first call is the one that does most, so each thread begins with another. */
UNCOUNTED void *check_registers(void *first)
{
	errno = EDOM;
	for (long turn = (long)first; turn < (long)first + 6; turn++) {
		if (turn % 3 == 0)
			REQUIRE(mixed(4, 1L, 0.5, 2L, 0.25, 3L, 0.125, 4L, 0.125) == 11);
		else if (turn % 3 == 1)
			REQUIRE(other_abi(1, 2, 3, 4, 5) == 15);
		else
			REQUIRE(realigned(1, 2, 3, 4, 5, 6, 7, 8, 9) == 45);
	}
	REQUIRE(errno == EDOM);
	return NULL;
}

static void registers(void)
{
	in_threads(3, check_registers);
}

COUNTED void *brief(void *unused)
{
	leaf();
	return unused;
}

/* Prints the peak of its memory, in KiB. */
static void churn(void)
{
	char line[128];

	REPEAT(number(0) / 4)
		in_threads(4, brief);

	FILE *status = fopen("/proc/self/status", "r");

	while (status && fgets(line, sizeof line, status))
		if (strncmp(line, "VmHWM:", 6) == 0)
			printf("%ld\n", strtol(line + 6, NULL, 10));
}

/* It stops the timer in the end, since a slow machine would do nothing but take these signals. */
COUNTED void interrupt(int number)
{
	(void)number;
	if (++handled == 2000)
		set_alarms(SIG_IGN, 0);
}

/* The runtime calls libc for its own ends when the first thread is made. */
static void first_thread(void)
{
	set_alarms(interrupt, number(0));
	in_threads(1, brief);
	set_alarms(SIG_IGN, 0);
	printf("%ld\n", (long)handled);
}

MAIN_WITH_MODES(MODE(first_thread), MODE(threads), MODE(billions), MODE(storm), MODE(jumps),
		MODE(destructors), MODE(registers), MODE(churn))
