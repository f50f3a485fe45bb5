/* Shared by the programs under test, each of which has a profile that is known in advance. */
#ifndef TESTS_SUBJECT_H
#define TESTS_SUBJECT_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A function that keeps its name and is really called. */
#ifdef __clang__
#define COUNTED __attribute__((noinline, unused)) static
#else
#define COUNTED __attribute__((noipa, unused)) static
#endif
#define UNCOUNTED __attribute__((no_instrument_function, unused)) static
#define INLINED __attribute__((always_inline, no_instrument_function)) static inline

#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
#define REPEAT(times) for (long left = (times); left > 0; left--)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The status that tells a scenario to skip: the machine does not allow what it is about. */
enum { CANNOT_RUN = 77 };

#define REQUIRE(condition)                                                                         \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "line %d: not true: %s\n", __LINE__, #condition);          \
			_exit(99);                                                                 \
		}                                                                                  \
	} while (0)

/* A failed fork() or getpgid() gives -1, which as a target is every process, and negated is init.
 */
INLINED pid_t checked_target(pid_t target)
{
	REQUIRE(target != -1 && (target != 1 || getpid() == 1));
	return target;
}

INLINED pid_t checked_group(pid_t group)
{
	REQUIRE(group == 0 || group > 1);
	return group;
}

#define kill(target, ...) kill(checked_target(target), __VA_ARGS__)
#define sigqueue(target, ...) sigqueue(checked_target(target), __VA_ARGS__)
#define killpg(group, ...) killpg(checked_group(group), __VA_ARGS__)

struct mode {
	const char *name;
	void (*run)(void);
};

#define MODE(function)                                                                             \
	{                                                                                          \
#function, function                                                                \
	}

/* What follows the mode's name on the command line. */
static char **operands __attribute__((unused));

INLINED long number(int position)
{
	return strtol(operands[position], NULL, 10);
}

/* For an operand that may be left out, if all those before it are there. */
INLINED long number_or(int position, long otherwise)
{
	return operands[position] ? number(position) : otherwise;
}

INLINED int run_mode(char **arguments, const struct mode *modes, size_t count)
{
	for (size_t i = 0; i < count && arguments[1]; i++) {
		if (strcmp(modes[i].name, arguments[1]) == 0) {
			operands = arguments + 2;
			modes[i].run();
			return 0;
		}
	}
	fprintf(stderr, "no such mode\n");
	return 98;
}

#define MAIN_WITH_MODES(...)                                                                       \
	int main(int count, char **arguments)                                                      \
	{                                                                                          \
		static const struct mode modes[] = { __VA_ARGS__ };                                \
                                                                                                   \
		(void)count;                                                                       \
		return run_mode(arguments, modes, COUNT_OF(modes));                                \
	}

INLINED long microseconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

INLINED void idle_loop(long rounds)
{
	for (unsigned long state = 1; rounds > 0; rounds--) {
		state = state * 3 + (state >> 7);
		__asm__ volatile("" : "+r"(state));
	}
}

/*
 * Reading a thread's CPU clock lets the scheduler end its time slice there and then.  On a busy
 * machine, a thread that does so all the time can run wholly between ticks, where no CPU timer sees
 * it.  So read that clock only once the wall clock says that the time may be up.
 */
INLINED bool has_time_left(long until, long *next_look)
{
	long now = microseconds_on(CLOCK_MONOTONIC);

	if (now >= *next_look)
		*next_look = now + until - microseconds_on(CLOCK_THREAD_CPUTIME_ID);
	return now < *next_look;
}

#define FOR_CPU_US(us)                                                                             \
	for (long until = microseconds_on(CLOCK_THREAD_CPUTIME_ID) + (us), next_look = 0;          \
	     has_time_left(until, &next_look);)

/* Use the thread's CPU time inside the calling function. */
INLINED void use_us(long us)
{
	FOR_CPU_US(us)
	idle_loop(20000);
}

INLINED void use_ms(long ms)
{
	use_us(ms * 1000);
}

INLINED pthread_t start_thread(void *(*start)(void *), void *argument)
{
	pthread_t id;

	REQUIRE(pthread_create(&id, NULL, start, argument) == 0);
	return id;
}

/* Each gets its number, from 0, as its argument. */
INLINED void in_threads(long count, void *(*start)(void *))
{
	pthread_t ids[128];

	for (long i = 0; i < count; i++)
		ids[i] = start_thread(start, (void *)i);
	for (long i = 0; i < count; i++)
		pthread_join(ids[i], NULL);
}

INLINED int status_of(pid_t child)
{
	int status;

	REQUIRE(waitpid(child, &status, 0) == child);
	return status;
}

COUNTED void leaf(void)
{
	NO_TAIL_CALL();
}

INLINED void call_leaf(long times)
{
	REPEAT(times)
		leaf();
}

COUNTED void work(long ms)
{
	use_ms(ms);
}

#endif
