/* Rings in which the kernel records context switches.  Signal-safe. */
#ifndef PROFIL_SWITCHES_H
#define PROFIL_SWITCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct switch_ring {
	void *_Atomic mapping; /* NULL if it is not open; set last */
	size_t data_size;
	bool is_for_cpu;
	/* The kernel says nothing of a thread that is running already, so this does. */
	int64_t opened_at;
	unsigned opened_on_cpu;
};

/* Each returns 0 or -errno.  Rings are locked memory, so they get smaller as more are open. */
int switches_open_thread(struct switch_ring *ring, pid_t tid, bool is_caller);
int switches_open_cpu(struct switch_ring *ring, int cpu);

/*
 * Log what RING holds: a thread's switches as THREAD's, and from a CPU's ring, who outside this
 * process preempted one of its threads.  Returns whether it was filling up.  Needs the lock.
 */
bool switches_collect(struct switch_ring *ring, uint32_t thread);

/* Needs the lock. */
void switches_close(struct switch_ring *ring);

/* A fork child has none of its parent's rings. */
void switches_start_in_child(void);

#endif
