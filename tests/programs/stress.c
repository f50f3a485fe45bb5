/* stress SEED: thread churn, forks, a signal storm and dumps at once.  Prints leaf's true count. */
#include <libgmon.h>
#include <stdatomic.h>
#include <sys/time.h>

#include "subject.h"

enum { ACTORS = 3, DEEDS = 25, CHILD_CALLS = 11 };

static atomic_long calls;
static unsigned seed;

INLINED void count_leaves(long times)
{
	REPEAT(times)
		leaf();
	calls += times;
}

COUNTED void on_signal(int number)
{
	(void)number;
	count_leaves(1);
	if (calls % 97 == 0)
		gmon_dump("from-handler.out");
}

COUNTED void *short_lived(void *times)
{
	count_leaves((long)times);
	return NULL;
}

static void fork_a_child(void)
{
	pid_t child = fork();

	if (child == 0) {
		REPEAT(CHILD_CALLS)
			leaf();
		_exit(0);
	}
	REQUIRE(status_of(child) == 0);
}

COUNTED void *act(void *which)
{
	unsigned state = seed * ACTORS + (unsigned)(long)which;

	REPEAT(DEEDS) {
		int deed = rand_r(&state) % 12;
		pthread_t id = start_thread(short_lived, (void *)(long)(rand_r(&state) % 20000));

		if (deed == 0)
			fork_a_child();
		else if (deed == 1)
			REQUIRE(gmon_dump("dump.out") == 0);
		else if (deed < 6)
			pthread_kill(id, SIGALRM);
		count_leaves(rand_r(&state) % 50000);
		pthread_join(id, NULL);
	}
	return NULL;
}

int main(int count, char **arguments)
{
	operands = arguments + 1;
	REQUIRE(count == 2);
	seed = (unsigned)number(0);
	signal(SIGALRM, on_signal);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	in_threads(ACTORS, act);
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", (long)calls);
	return 0;
}
