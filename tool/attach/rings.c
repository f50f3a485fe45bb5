#include "tool/attach/rings.h"

#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tool/model/profile.h"
#include "tool/util/say.h"

enum {
	KIB = 1024,
	LARGEST_RING = 4096 * KIB,
	SMALLEST_RING = 128 * KIB,
	ALL_RINGS = 128 * 1024 * KIB,
	LARGEST_RECORD = 64 * KIB,
	LARGEST_QUEUE = 4 * LARGEST_RING,
};

static size_t mapped_bytes(const struct rings *rings)
{
	return rings->ring_bytes + (size_t)getpagesize();
}

static void unmap_all(struct rings *rings)
{
	EACH(ring, rings->all) {
		if (ring->head)
			munmap(ring->head, mapped_bytes(rings));
		ring->head = NULL;
	}
}

static bool map_all(struct rings *rings)
{
	EACH(ring, rings->all) {
		void *pages = mmap(NULL, mapped_bytes(rings), PROT_READ | PROT_WRITE, MAP_SHARED,
				   ring->fd, 0);

		if (pages == MAP_FAILED) {
			unmap_all(rings);
			return false;
		}
		ring->head = pages;
	}
	return true;
}

void rings_map(struct rings *rings)
{
	rings->ring_bytes = LARGEST_RING;
	while (rings->ring_bytes * rings->all.count > ALL_RINGS || !map_all(rings))
		if ((rings->ring_bytes /= 2) < SMALLEST_RING)
			fail("cannot lock %zu KiB for the samples; raise 'ulimit -l' or "
			     "kernel.perf_event_mlock_kb",
			     rings->all.count * SMALLEST_RING / KIB);
	for (rings->queue_bytes = LARGEST_QUEUE; rings->queue_bytes * rings->all.count > ALL_RINGS;)
		rings->queue_bytes /= 2;
	EACH(ring, rings->all)
		ring->queue = allocate(rings->queue_bytes, 1);
}

/* All or nothing, so that the queue has only whole records. */
static void move(struct rings *rings, struct ring *ring)
{
	const uint8_t *data = (const uint8_t *)ring->head + getpagesize();

	pthread_mutex_lock(&rings->moving);

	/* Pairs with the kernel's barrier between a record and the head. */
	const uint64_t head = __atomic_load_n(&ring->head->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->head->data_tail;

	if (head - tail + LARGEST_RECORD > rings->ring_bytes)
		rings->was_full = true;
	if (head - ring->taken <= rings->queue_bytes) {
		/* A queue is a multiple of a ring, so a piece of one does not wrap in the other. */
		for (size_t size; tail < head; tail += size) {
			size = lesser(head - tail, rings->ring_bytes - tail % rings->ring_bytes);
			memcpy(ring->queue + tail % rings->queue_bytes,
			       data + tail % rings->ring_bytes, size);
		}
		/* The kernel may write there as soon as it sees this. */
		__atomic_store_n(&ring->head->data_tail, head, __ATOMIC_RELEASE);
		ring->queued = head;
	}
	pthread_mutex_unlock(&rings->moving);
}

static void *keep_moving(void *argument)
{
	struct rings *rings = argument;

	while (!rings->is_closing) {
		usleep((useconds_t)(rings->seconds_between_moves * 1e6));
		EACH(ring, rings->all)
			move(rings, ring);
	}
	return NULL;
}

void rings_start_moving(struct rings *rings, double seconds)
{
	sigset_t all, previous;

	rings->seconds_between_moves = seconds;
	pthread_mutex_init(&rings->moving, NULL);
	/* Ctrl-C is for the main thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);

	int error = pthread_create(&rings->mover, NULL, keep_moving, rings);

	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (error)
		fail("cannot start a thread: %s", strerror(error));
}

bool rings_have_record(struct rings *rings, struct ring *ring)
{
	if (ring->queued == ring->taken)
		move(rings, ring);
	return ring->queued != ring->taken;
}

void rings_copy(const struct rings *rings, const struct ring *ring, size_t offset, void *to,
		size_t size)
{
	size_t start = (ring->taken + offset) % rings->queue_bytes;
	size_t first = lesser(size, rings->queue_bytes - start);

	memcpy(to, ring->queue + start, first);
	memcpy((uint8_t *)to + first, ring->queue, size - first);
}

void rings_close(struct rings *rings)
{
	rings->is_closing = true;
	pthread_join(rings->mover, NULL);
	unmap_all(rings);
	EACH(ring, rings->all) {
		close(ring->fd);
		free(ring->queue);
	}
	free(rings->all.items);
}
