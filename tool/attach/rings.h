/*
 * The kernel's ring buffers, one for each CPU.  An ordinary user's last only for a tenth of a
 * second, and reading /proc or a large file can take longer.  So a thread moves each into a longer
 * queue.
 */
#ifndef TOOL_ATTACH_RINGS_H
#define TOOL_ATTACH_RINGS_H

#include <pthread.h>
#include <stdatomic.h>

#include "tool/util/list.h"

struct ring {
	int cpu, fd;
	struct perf_event_mmap_page *head;
	uint8_t *queue;
	_Atomic uint64_t queued, taken; /* bytes so far, which are whole records */
};

struct rings {
	LIST(struct ring) all;
	size_t ring_bytes, queue_bytes;
	atomic_bool was_full; /* a ring had no room for the largest record */
	atomic_bool is_closing;
	double seconds_between_moves;
	pthread_t mover;
	pthread_mutex_t moving;
};

/* Map those that are listed, as large as is allowed.  Fails with the limit to raise. */
void rings_map(struct rings *rings);

/* Start the thread, which comes by every SECONDS.  RINGS must stay at its address. */
void rings_start_moving(struct rings *rings, double seconds);

bool rings_have_record(struct rings *rings, struct ring *ring);

/* From OFFSET in RING's first record.  Add its size to RING's taken bytes to remove it. */
void rings_copy(const struct rings *rings, const struct ring *ring, size_t offset, void *to,
		size_t size);

void rings_close(struct rings *rings);

#endif
