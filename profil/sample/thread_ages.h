/*
 * Threads tend to start just after a tick, so ticks hit young threads more often at some CPU ages
 * than at others.  That skews the profile of threads that live for only a few ticks.  The threads
 * that have ended show how often each age is hit, and a young thread's sample is weighed by that.
 */
#ifndef PROFIL_SAMPLE_THREAD_AGES_H
#define PROFIL_SAMPLE_THREAD_AGES_H

#include <stdbool.h>
#include <stdint.h>

/* A factor is a fraction of this. */
#define AGE_FACTOR_ONE INT64_C(256)

/* The ages at which one thread was hit.  Starts at 0. */
typedef uint32_t age_set;

/* Add AGE_NS to *HITS, and return the factor for that sample.  Signal-safe, without locks. */
int64_t thread_ages_note_hit(age_set *hits, int64_t age_ns);

/* A thread that only ticks sampled has ended at AGE_NS.  Needs the lock. */
void thread_ages_note_end(age_set hits, int64_t age_ns);

/* Whether some ages are hit so rarely that new threads need a perf event.  Needs no lock. */
bool thread_ages_have_gaps(void);

#endif
