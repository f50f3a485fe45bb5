#include "features/waits/holders.h"

#include <pthread.h>

#include "base/os/clock.h"
#include "base/os/link.h"
#include "base/os/pages.h"
#include "base/process/stub_areas.h"
#include "base/util/bounds.h"
#include "features/detail/frames.h"
#include "features/waits/thread_waits.h"
#include "profil/unwind/unwind.h"

/* A lock that was released since then is changing hands, and its holder is of little interest. */
#define SHORTEST_HOLD_NS NS_PER_MS

enum { MOST_ABANDONED = 64, TABLE_COPY_SIZE = 16384 };

/* The last locks that threads had when they ended. */
static struct abandoned {
	uintptr_t lock;
	struct holder holder;
} abandoned[MOST_ABANDONED] LARGE;
static size_t abandoned_count;

bool holders_copy_stack(size_t number, const uintptr_t *stack)
{
	enum { SMALLEST_PAGE = 4096 };

	if (!thread_self)
		return false;

	struct stack_copy *copy = &waits_of(thread_self)->copies[number];
	size_t in_page = SMALLEST_PAGE - sizeof *stack - (uintptr_t)(stack - 1) % SMALLEST_PAGE;

	copy->from = (uintptr_t)stack;
	copy->size = in_page >= sizeof copy->words ||
				     peek_readable(&(struct peek){ 0 }, copy->from + in_page, 1)
			     ? sizeof copy->words
			     : in_page;
	memcpy(copy->words, stack, copy->size);
	return true;
}

/* The walk ends where the copy does, so it gives only what was on the stack at the time. */
static uint32_t frame_of(const struct thread *thread, const struct held_lock *held)
{
	static struct {
		struct unwind unwind;
		struct trace trace;
		struct stack_copy copy;
		_Alignas(8) char tables[TABLE_COPY_SIZE];
	} room LARGE;
	struct peek_copies copies = { room.tables, sizeof room.tables, 0 };
	uintptr_t caller = (uintptr_t)held_lock_caller(held);

	if (held->caller) {
		room.copy = (struct stack_copy){ .size = sizeof held->words };
		memcpy(room.copy.words, held->words, sizeof held->words);
	} else {
		room.copy = waits_of(thread)->copies[held->long_copy.number % STACK_COPIES];
	}
	unwind_start_at_copy(&room.unwind, caller - 1, room.copy.from, room.copy.words,
			     room.copy.size, &copies);
	room.unwind.was_interrupted = room.unwind.in_plt_stub = false;
	room.trace.depth = 0;
	do {
		uintptr_t address = room.unwind.address;

		if (!link_is_runtime_code(address) && !stub_areas_part_at(address))
			room.trace.addresses[room.trace.depth++] = address;
	} while (room.trace.depth < DEEPEST_STACK && unwind_step(&room.unwind));
	if (room.trace.depth == 0)
		return 0;
	room.trace.addresses[room.trace.depth++] = 0;
	return frames_find(&room.trace);
}

void holders_note_exit(const struct thread *thread)
{
	const struct held_locks *held = waits_of(thread)->held;

	for (size_t i = 0; held && i < held->count; i++)
		abandoned[abandoned_count++ % MOST_ABANDONED] =
			(struct abandoned){ (uintptr_t)held->locks[i].lock,
					    { thread->tid, frame_of(thread, &held->locks[i]),
					      false } };
}

/* Its thread may free it at any moment. */
static bool copy_out(uintptr_t address, void *to, size_t size)
{
	return peek_copy(&(struct peek){ .copies = &(struct peek_copies){ 0 } }, address, to, size);
}

pid_t holders_read_owner(const struct waiter *waiter)
{
	uintptr_t mutex = holders_mutex_of(waiter);
	pid_t owner = 0;

	if (mutex)
		copy_out(mutex + offsetof(pthread_mutex_t, __data.__owner), &owner, sizeof owner);
	else if (waiter->kind == WAIT_RWLOCK)
		copy_out(waiter->object + RWLOCK_WRITER * sizeof(int), &owner, sizeof owner);
	return (pid_t)positive(owner);
}

static bool has_lasted(const struct waiter *waiter, int64_t now)
{
	return waiter->is_waiting && now - waiter->since >= SHORTEST_HOLD_NS &&
	       (holders_mutex_of(waiter) || holders_may_lack_owner(waiter));
}

/* A list keeps a lock that another thread has unlocked, so the lock itself has the last word. */
static bool has_lock(pid_t tid, const struct waiter *waiter, bool may_be_reader)
{
	pid_t owner = holders_read_owner(waiter);

	return owner ? owner == tid : may_be_reader && holders_may_lack_owner(waiter);
}

/* Of several readers, one that waits too is taken, as it may be part of a deadlock. */
static void tell_waiters(struct waiter *first, struct holder holder, int64_t now)
{
	for (struct waiter *waiter = first; waiter; waiter = waiter->next)
		if (has_lasted(waiter, now) &&
		    (waiter->holder.tid == holder.tid || !waiter->holder.is_waiting))
			waiter->holder = holder;
}

/* The thread may be running, so its list counts only if it stays the same. */
static void search_thread(const struct thread *thread, int64_t now)
{
	static struct held_locks held, again;
	const struct thread_waits *waits = waits_of(thread);

	if (!waits->held || !copy_out((uintptr_t)waits->held, &held, sizeof held))
		return;
	for (size_t i = 0; i < held.count && i < MOST_HELD_LOCKS; i++) {
		struct waiter *first = blame_first_waiter((uintptr_t)held.locks[i].lock);

		if (!first || !has_lasted(first, now) || !has_lock(thread->tid, first, true))
			continue;

		struct holder holder = { thread->tid, frame_of(thread, &held.locks[i]),
					 waits->log && has_lasted(&waits->log->waiter, now) };

		if (copy_out((uintptr_t)waits->held, &again, sizeof again) && again.count > i &&
		    memcmp(&again.locks[i], &held.locks[i], sizeof *held.locks) == 0)
			tell_waiters(first, holder, now);
	}
}

void holders_find(int64_t now)
{
	bool is_needed = false;

	for (struct wait_log *log = logs; log; log = log->next) {
		log->waiter.holder = (struct holder){ 0 };
		is_needed |= has_lasted(&log->waiter, now);
	}
	if (!is_needed)
		return;
	for (size_t i = abandoned_count - (size_t)least((int64_t)abandoned_count, MOST_ABANDONED);
	     i < abandoned_count; i++) {
		const struct abandoned *left = &abandoned[i % MOST_ABANDONED];
		struct waiter *first = blame_first_waiter(left->lock);

		if (first && has_lock(left->holder.tid, first, false))
			tell_waiters(first, left->holder, now);
	}
	FOR_EACH_THREAD_SLOT(slot)
		if (!slot->thread->exiting)
			search_thread(slot->thread, now);
}

void holders_start_in_child(void)
{
	abandoned_count = 0;
}
