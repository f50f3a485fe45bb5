/*
 * Programs that wait, each with its cure:
 *   cures lock|turns|barrier THREADS INSIDE OUTSIDE ROUNDS [cured]
 * INSIDE and OUTSIDE are units of work; a negative one is a sleep of so many microseconds.  The
 * cure for a lock, or for turns that a condition hands out, is one for each thread.  Before a
 * barrier, the first thread does INSIDE for all, and the cure is that each does its own.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };

static struct gate {
	_Alignas(128) pthread_mutex_t mutex;
	pthread_cond_t is_free;
	bool is_taken;
} gates[MOST_THREADS];

static pthread_barrier_t barrier;
static long threads, inside, outside, rounds;
static bool is_cured;

static void work(long units)
{
	if (units < 0)
		usleep((useconds_t)-units);
	for (unsigned long state = 1; units > 0; units--) {
		state = state * state + 3;
		__asm__ volatile("" : "+r"(state));
	}
}

static void lock(struct gate *gate)
{
	pthread_mutex_lock(&gate->mutex);
	work(inside);
	pthread_mutex_unlock(&gate->mutex);
}

static void turns(struct gate *gate)
{
	pthread_mutex_lock(&gate->mutex);
	while (gate->is_taken)
		pthread_cond_wait(&gate->is_free, &gate->mutex);
	gate->is_taken = true;
	pthread_mutex_unlock(&gate->mutex);
	work(inside);
	pthread_mutex_lock(&gate->mutex);
	gate->is_taken = false;
	pthread_mutex_unlock(&gate->mutex);
	pthread_cond_signal(&gate->is_free);
}

static void meet(long number)
{
	work(is_cured ? inside : number == 0 ? threads * inside : 0);
	pthread_barrier_wait(&barrier);
}

static void (*pass)(struct gate *);

static void *run(void *argument)
{
	struct gate *own = argument;

	for (long round = 0; round < rounds; round++) {
		work(outside);
		if (pass)
			pass(is_cured ? own : gates);
		else
			meet(own - gates);
	}
	return NULL;
}

int main(int count, char **arguments)
{
	pthread_t handles[MOST_THREADS];

	if (count < 6)
		return 2;
	pass = strcmp(arguments[1], "lock") == 0    ? lock
	       : strcmp(arguments[1], "turns") == 0 ? turns
						    : NULL;
	threads = strtol(arguments[2], NULL, 10);
	inside = strtol(arguments[3], NULL, 10);
	outside = strtol(arguments[4], NULL, 10);
	rounds = strtol(arguments[5], NULL, 10);
	is_cured = count > 6;
	if (threads < 1 || threads > MOST_THREADS)
		return 2;
	pthread_barrier_init(&barrier, NULL, (unsigned)threads);
	for (long i = 0; i < threads; i++)
		pthread_create(&handles[i], NULL, run, &gates[i]);
	for (long i = 0; i < threads; i++)
		pthread_join(handles[i], NULL);
}
