/*
 * With the wall clock, a pool of threads that wait for work can outweigh everything that the
 * program did.  A thread is idle if it hardly ran, and waited in one place, which was not a lock.
 * A process's first thread never is, since its waiting is the program's elapsed time.
 */
#ifndef TOOL_REPORT_IDLE_H
#define TOOL_REPORT_IDLE_H

#include "tool/model/profile.h"

#define IDLE_MOST_RUNNING_SHARE 0.01
#define IDLE_LEAST_SHARE_OF_ONE_PLACE 0.9

struct idle {
	bool *threads; /* by thread */
	size_t count;
	double seconds;

	struct index joins; /* pairs of a thread and a frame */
	double join_seconds;
	uint32_t join_frame; /* the one with most of that */
};

/* The parts of the rule that hold for any range of time. */
bool idle_is_possible(const struct profile *profile, const struct thread *thread);
bool idle_is_in_lock(const struct profile *profile, uint32_t frame);

/* Needs summary_resolve(). */
struct idle idle_find(const struct profile *profile);

/*
 * A wait for workers only repeats their time.  Find those: a join, a wait for a child process, and
 * a first thread's wait on a condition, semaphore or barrier.  Workers that are joined, and of
 * which none has worked, are no longer idle.
 */
void idle_find_joins(struct idle *idle, const struct profile *profile);

static inline bool idle_has(const struct idle *idle, const struct sample *sample)
{
	return idle->threads[sample->thread] ||
	       (sample->is_waiting &&
		index_find(&idle->joins, sample->thread, sample->frame) != NONE);
}

#endif
