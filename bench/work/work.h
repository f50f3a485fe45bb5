/* Shared by the workloads, which all take THREADS and an AMOUNT of work for each. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include <pthread.h>
#include <stdlib.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif
#define BARRIER() __asm__ volatile("" ::: "memory")

enum { MOST_THREADS = 32768 };

static long amount;

/* Returns 0 if every WORKER returned NULL. */
static inline __attribute__((always_inline, no_instrument_function)) int
run_workers(int count, char **arguments, void *(*worker)(void *))
{
	static pthread_t ids[MOST_THREADS];
	long threads = count == 3 ? strtol(arguments[1], NULL, 10) : 0;
	int failed = threads < 1 || threads > MOST_THREADS;

	amount = failed ? 0 : strtol(arguments[2], NULL, 10);
	for (long i = 0; i < threads && !failed; i++)
		failed = pthread_create(&ids[i], NULL, worker, NULL);
	for (long i = 0; i < threads && !failed; i++) {
		void *result;

		failed = pthread_join(ids[i], &result) || result;
	}
	return failed;
}

#endif
