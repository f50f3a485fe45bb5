#include "features/waits/logs.h"

#include <string.h>

#include "base/os/pages.h"
#include "base/process/process.h"
#include "base/util/bounds.h"
#include "base/util/vector.h"
#include "features/waits/sharing.h"

struct wait_log *logs;

static struct wait_log *spares;

/* The logs that have events, as a heap by the time of the first.  It has room for all. */
static struct vector heap;

struct entry {
	int64_t time;
	struct wait_log *log;
};

/* The moment of the last event.  One that was stored late is taken to have come then. */
static int64_t read_until;

struct wait_log *logs_open(const struct thread *thread)
{
	struct wait_log *log = spares;

	if (log)
		spares = log->next;
	else if (!vector_append(&heap, sizeof(struct entry), &(struct entry){ 0 }, 1) ||
		 !(log = pages_allocate(sizeof *log)))
		return NULL;
	log->head = log->tail = 0;
	log->is_busy = false;
	log->waiter.thread = thread;
	log->waiter.past_count = log->waiter.last_semaphore = 0;
	log->previous = NULL;
	log->next = logs;
	if (logs)
		logs->previous = log;
	return logs = log;
}

void logs_close(struct wait_log *log)
{
	*(log->previous ? &log->previous->next : &logs) = log->next;
	if (log->next)
		log->next->previous = log->previous;
	log->waiter.thread = NULL;
	log->next = spares;
	spares = log;
}

static struct wait_event *first_event(struct wait_log *log)
{
	return &log->events[atomic_load_explicit(&log->tail, memory_order_relaxed) % LOG_EVENTS];
}

static void sift_down(struct entry *entries, size_t count, size_t at)
{
	struct entry moved = entries[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && entries[child + 1].time < entries[child].time;
		if (entries[child].time >= moved.time)
			break;
		entries[at] = entries[child];
	}
	entries[at] = moved;
}

static void pass_on(struct waiter *waiter, const struct wait_event *event, uint32_t stack)
{
	read_until = most(read_until, event->time);
	if (event->type == WAIT_BEGINS)
		blame_begin(waiter, read_until, event->detail, event->object, event->other, stack,
			    event->has_deadline);
	else if (event->type == WAIT_INITIALISES)
		sharing_note_init(event->detail, event->object, stack);
	else if (event->type == WAIT_ENDS)
		blame_end(waiter, read_until, event->detail);
	else if (event->type == WAIT_PROGRESSES)
		blame_progress(event->object, event->other,
			       (struct release){ read_until, stack, waiter });
	else if (stack != STACK_OF_NO_EVENT)
		blame_release(event->detail, event->object,
			      (struct release){ read_until,
						stack == STACK_TO_COME
							? stacks_of_one(event->other - 1)
							: stack,
						waiter });
}

uint32_t logs_read(int64_t now, int64_t forced_until)
{
	struct entry *entries = heap.items;
	size_t count = 0;
	uint32_t fullest = 0;

	/* A release is stored before the wait that it ends, and NOW was read before these. */
	for (struct wait_log *log = logs; log; log = log->next) {
		/* Pairs with the release in logs_put(). */
		log->readable = log->head - log->tail;
		fullest = (uint32_t)most(fullest, log->readable);
		if (log->readable)
			entries[count++] = (struct entry){ first_event(log)->time, log };
	}
	for (size_t i = count / 2; i-- > 0;)
		sift_down(entries, count, i);
	while (count > 0 && entries[0].time <= now) {
		struct wait_log *log = entries[0].log;
		uint32_t stack = first_event(log)->stack;

		if (stack == STACK_TO_COME && entries[0].time > forced_until)
			break;
		pass_on(&log->waiter, first_event(log), stack);
		atomic_store_explicit(&log->tail, log->tail + 1, memory_order_release);
		entries[0] = --log->readable ? (struct entry){ first_event(log)->time, log }
					     : entries[--count];
		sift_down(entries, count, 0);
	}
	return fullest;
}

/* The parent's stay mapped, since the fork may have come from a signal handler in a wrapper. */
void logs_start_in_child(void)
{
	logs = spares = NULL;
	vector_abandon(&heap, process.is_whole);
}
