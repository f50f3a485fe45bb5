/* What --waits costs, and how right it is.  */
#include <pthread.h>
#include <stdio.h>

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, MILLION = 1000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, locks[MILLION];
static pthread_barrier_t start;
static double waited[THREADS];

static double seconds_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void spin(double seconds)
{
	for (double end = seconds_on(CLOCK_MONOTONIC) + seconds; seconds_on(CLOCK_MONOTONIC) < end;)
		;
}

/* Thread 0 holds the lock nine times as long as all the others together. */
static void *take_turns(void *sum)
{
	for (int i = 0; i < 2000; i++) {
		double asked = seconds_on(CLOCK_MONOTONIC);

		pthread_mutex_lock(&lock);
		*(double *)sum += seconds_on(CLOCK_MONOTONIC) - asked;
		spin(sum == waited ? 270e-6 : 10e-6);
		pthread_mutex_unlock(&lock);
		usleep(100);
	}
	return NULL;
}

/* Each of the locks is waited for, if only until a deadline that has passed. */
static void *wait_for_each(void *sum)
{
	for (int i = 0; sum == waited && i < MILLION; i++)
		pthread_mutex_lock(&locks[i]);
	pthread_barrier_wait(&start);
	for (int i = (int)((double *)sum - waited); sum != waited && i < MILLION; i += THREADS - 1)
		pthread_mutex_timedlock(&locks[i], &(struct timespec){ .tv_sec = -1 });
	return NULL;
}

static void *do_nothing(void *unused)
{
	return unused;
}

int main(int count, char **arguments)
{
	const char *mode = count > 1 ? arguments[1] : "";
	pthread_t threads[THREADS];

	pthread_barrier_init(&start, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL,
			       strcmp(mode, "turns") == 0     ? take_turns
			       : strcmp(mode, "million") == 0 ? wait_for_each
							      : do_nothing,
			       &waited[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; strcmp(mode, "free") == 0 && i < 10 * MILLION; i++) {
		pthread_mutex_lock(&lock);
		pthread_mutex_unlock(&lock);
	}
	if (strcmp(mode, "turns") == 0)
		printf("%f\n", waited[0] + waited[1] + waited[2] + waited[3]);
}
