/* What glibc's mutexes show of their state.  Static initializers have fixed this layout. */
#ifndef WAITS_LOCKS_H
#define WAITS_LOCKS_H

#include <pthread.h>

#include "waits/wrapping.h"

static inline unsigned mutex_word(const pthread_mutex_t *mutex)
{
	return (unsigned)__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED);
}

/*
 * Whether unlocking it will wake a thread.  A plain one's word is 1 while nobody sleeps on it, or a
 * sleeper has been woken and has yet to run.  The holder then keeps nobody waiting.
 */
static inline bool mutex_keeps_waiters(const pthread_mutex_t *mutex)
{
	return has_waiters(mutex) && mutex_word(mutex) > 1 && mutex->__data.__count <= 1;
}

#endif
