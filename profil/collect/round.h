/*
 * A round: walk the thread list, take every thread's samples, retire the threads that are gone and
 * adopt those that are new.  The sampler makes one each tick.  While there is no sampler, as in a
 * fresh fork child, the sampling handlers make them instead.
 */
#ifndef PROFIL_COLLECT_ROUND_H
#define PROFIL_COLLECT_ROUND_H

#include <stdbool.h>
#include <sys/types.h>

#include <stdint.h>

/* Allow rounds.  SETTLE is as for modules_refresh().  SNAPSHOT takes the lock itself. */
void round_start(void (*settle)(void), void (*snapshot)(void));

/* How long the sampler may sleep from NOW. */
int64_t round_time_to_next(int64_t now);

/* Call without the lock. */
void round_snapshot_if_due(void);

/* Say whether a sampler exists, from before its creation until after its end. */
void round_expect_sampler(bool expected);

/* For the sampler, whose tid is SAMPLER.  Needs the lock. */
void round_run(pid_t sampler);

/* For a sampling handler.  Takes the lock, if a round is due. */
void round_run_if_no_sampler(void);

#endif
