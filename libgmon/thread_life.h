/*
 * Seeing threads begin and end.  A thread made by pthread_create() or thrd_create() is sampled
 * from its first instruction.  While any such thread lives, so may the sampler; the last one stops
 * it, or the process would not end when main() calls pthread_exit().
 */
#ifndef LIBGMON_THREAD_LIFE_H
#define LIBGMON_THREAD_LIFE_H

#include "profil/sampler.h"

/* Count the calling thread among those, and start the sampler. */
void thread_life_start(const struct sampler_hooks *hooks);
void thread_life_start_in_child(void);

/* Start the sampler, unless no thread is left that would stop it. */
void thread_life_start_sampler(void);

#endif
