#include "features/sched/marks.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/os/quick_clock.h"
#include "base/process/losses.h"
#include "features/detail/events.h"

enum { RING_MARKS = 8192 };

struct mark {
	_Atomic uint64_t number; /* its place in the thread's sequence, plus one; set last */
	int64_t time;
	char label[MARK_LABEL_SIZE];
};

/* Pages are touched only as marks reach them. */
struct mark_ring {
	_Atomic uint64_t head, tail;
	_Alignas(sizeof(struct mark)) struct mark marks[RING_MARKS];
};

static size_t offset_in_thread;

void marks_start(void)
{
	offset_in_thread = threads_reserve(sizeof(struct mark_ring *));
}

static struct mark_ring *_Atomic *ring_of(struct thread *thread)
{
	return (struct mark_ring * _Atomic *)((char *)thread + offset_in_thread);
}

void marks_open(struct thread *thread)
{
	*ring_of(thread) = pages_allocate(sizeof(struct mark_ring));
}

/* Atomic, because a signal handler may make a mark in the middle of this one. */
static bool reserve(struct mark_ring *ring, uint64_t *place)
{
	*place = ring->head;
	do {
		if (*place - ring->tail >= RING_MARKS)
			return false;
	} while (!atomic_compare_exchange_weak(&ring->head, place, *place + 1));
	return true;
}

void marks_put(struct thread *thread, const char *label)
{
	struct mark_ring *ring = thread ? *ring_of(thread) : NULL;
	uint64_t place;
	size_t length = 0;

	if (!ring || !reserve(ring, &place)) {
		losses_add(LOSS_MARKS, 1);
		return;
	}

	struct mark *mark = &ring->marks[place % RING_MARKS];

	mark->time = quick_clock_now();
	for (; length < MARK_LABEL_SIZE - 1 && label[length]; length++)
		mark->label[length] = label[length];
	mark->label[length] = '\0';
	/* Pairs with the load in marks_collect(). */
	atomic_store_explicit(&mark->number, place + 1, memory_order_release);
}

bool marks_collect(struct thread *thread)
{
	struct mark_ring *ring = *ring_of(thread);

	if (!ring)
		return false;

	uint64_t head = ring->head, first = ring->tail, tail = first;

	for (; tail < head; tail++) {
		const struct mark *mark = &ring->marks[tail % RING_MARKS];

		if (mark->number == tail + 1)
			events_put(&(struct event){ .kind = EVENT_MARK,
						    .thread = thread->id,
						    .time = mark->time,
						    .text = mark->label });
		else if (head - tail < RING_MARKS / 2)
			break;
		else /* A handler jumped out of it, so it will never be finished. */
			losses_add(LOSS_MARKS, 1);
	}
	ring->tail = tail;
	return head - first > RING_MARKS / 32;
}

void marks_close(struct thread *thread)
{
	pages_free(atomic_exchange(ring_of(thread), NULL), sizeof(struct mark_ring));
}
