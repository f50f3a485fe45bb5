/* Shared by the programs whose threads wait for each other. */
#ifndef TESTS_CONTENTION_H
#define TESTS_CONTENTION_H

#include <linux/futex.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <threads.h>

#include "subject.h"

#define SHARED __attribute__((unused)) static

static inline void sleep_ms(long ms)
{
	usleep((useconds_t)ms * 1000);
}

static inline struct timespec in_ms(clockid_t clock, long ms)
{
	long us = microseconds_on(clock) + ms * 1000;

	return (struct timespec){ us / 1000000, us % 1000000 * 1000 };
}

SHARED atomic_int stage;

static inline void await_stage(int wanted)
{
	while (stage < wanted)
		sleep_ms(1);
}

static inline void await_sleeper(pthread_mutex_t *mutex)
{
	while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_SEQ_CST) < 2)
		usleep(100);
}

static inline void make_mutex(pthread_mutex_t *mutex, const char *kind)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	if (strcmp(kind, "recursive") == 0)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	if (strcmp(kind, "checking") == 0)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
	if (strcmp(kind, "robust") == 0)
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	if (strcmp(kind, "inheriting") == 0)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (strcmp(kind, "shared") == 0)
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	if (pthread_mutex_init(mutex, &attributes) != 0)
		exit(CANNOT_RUN);
}

SHARED union {
	pthread_mutex_t mutex;
	pthread_rwlock_t rwlock;
	mtx_t c11;
	sem_t semaphore;
	atomic_int word;
} gate;

#define IS(kind) (strcmp(operands[0], kind) == 0)

SHARED pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
SHARED pthread_cond_t ready = PTHREAD_COND_INITIALIZER;

#endif
