/* Eight threads call score() a million times each.  A profile should say 8000000. */
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, CALLS_EACH = 1000000 };

__attribute__((noinline)) static unsigned long score(unsigned long state)
{
	for (int i = 0; i < 40; i++)
		state = state * 31 + (state >> 17);
	return state;
}

__attribute__((noinline)) static void *search(void *result)
{
	unsigned long state = *(unsigned long *)result;

	for (int i = 0; i < CALLS_EACH; i++)
		state = score(state);
	*(unsigned long *)result = state;
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	unsigned long results[THREADS];

	for (int i = 0; i < THREADS; i++) {
		results[i] = (unsigned long)i + 1;
		if (pthread_create(&threads[i], NULL, search, &results[i]) != 0)
			return 1;
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("score() was called %d times\n", THREADS * CALLS_EACH);
	return 0;
}
