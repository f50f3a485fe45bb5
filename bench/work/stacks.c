/* Each thread goes down AMOUNT random paths of 9 calls, so that nearly every sample is a new stack.
 */
#include <time.h>

#include "work.h"

enum { DEPTH = 8, FUNCTIONS = 512 };

typedef void step(unsigned long state, int depth);

static step *const steps[FUNCTIONS];

static inline __attribute__((always_inline)) void go_on(unsigned long state, int depth)
{
	state = state * 6364136223846793005 + 1442695040888963407;
	if (depth > 0)
		steps[(state >> 40) % FUNCTIONS](state, depth - 1);
	for (long rounds = depth > 0 ? 1 : 100000; rounds > 0; rounds--)
		__asm__ volatile("" : "+r"(state));
}

#define EIGHT(each, name)                                                                          \
	each(name##0) each(name##1) each(name##2) each(name##3) each(name##4) each(name##5)        \
		each(name##6) each(name##7)
#define SIXTY_FOUR(each, name)                                                                     \
	EIGHT(each, name##0)                                                                       \
	EIGHT(each, name##1)                                                                       \
	EIGHT(each, name##2)                                                                       \
	EIGHT(each, name##3)                                                                       \
	EIGHT(each, name##4) EIGHT(each, name##5) EIGHT(each, name##6) EIGHT(each, name##7)
#define ALL(each)                                                                                  \
	SIXTY_FOUR(each, step_0)                                                                   \
	SIXTY_FOUR(each, step_1)                                                                   \
	SIXTY_FOUR(each, step_2)                                                                   \
	SIXTY_FOUR(each, step_3)                                                                   \
	SIXTY_FOUR(each, step_4)                                                                   \
	SIXTY_FOUR(each, step_5) SIXTY_FOUR(each, step_6) SIXTY_FOUR(each, step_7)
#define DEFINE(name)                                                                               \
	KEEP static void name(unsigned long state, int depth)                                      \
	{                                                                                          \
		go_on(state, depth);                                                               \
	}
#define NAME(name) name,

ALL(DEFINE)

static step *const steps[FUNCTIONS] = { ALL(NAME) };

static void *worker(void *unused)
{
	for (long i = 0; i < amount; i++) {
		go_on(pthread_self() * 31 + (unsigned long)i, DEPTH);
		if (i % 16 == 0)
			nanosleep(&(struct timespec){ .tv_nsec = 200000000 }, NULL);
	}
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
