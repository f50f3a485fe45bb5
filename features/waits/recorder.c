#include "features/waits/recorder.h"

#include "base/os/clock.h"
#include "base/os/link.h"
#include "base/os/peek.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/stub_areas.h"
#include "base/process/thread_stacks.h"
#include "base/util/bounds.h"
#include "features/detail/frames.h"
#include "features/waits/logs.h"
#include "features/waits/sharing.h"
#include "libgmon/output/call_totals.h"

#define SHORTEST_ROUND_NS (2 * NS_PER_MS)

extern struct waits_library WAITS_LIBRARY __attribute__((weak, visibility("default")));

/* In each thread's record. */
struct thread_waits {
	struct wait_log *log; /* from its first event on */
	uintptr_t handle;     /* its pthread_t */
	uint32_t last_sample; /* that frame */
};

static size_t offset_in_thread;
static _Atomic int64_t time_to_next_round = INT64_MAX;

static struct thread_waits *waits_of(const struct thread *thread)
{
	return (struct thread_waits *)((char *)thread + offset_in_thread);
}

/* Without a system call. */
static int64_t read_clock(void)
{
	struct timespec now = { 0 };

	link_libc()->clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static uint32_t unread(const struct wait_log *log)
{
	return log->head - log->tail;
}

static void make_room(void *thread)
{
	struct thread_waits *waits = waits_of(thread);
	int64_t now = read_clock();

	if (!waits->log) {
		waits->log = logs_open(thread);
		return;
	}
	logs_read(now, 0);
	if (unread(waits->log) > LOG_EVENTS / 2)
		logs_read(now, now);
}

/* The caller's log, with room for the events of one call; or NULL.  Follow it with leave(). */
static struct wait_log *enter(void)
{
	enum { MOST_EVENTS_OF_A_CALL = 3 };
	struct thread *thread = threads_self();

	if (!thread)
		return NULL;

	struct thread_waits *waits = waits_of(thread);

	if (!waits->log || unread(waits->log) > LOG_EVENTS - 2 * MOST_EVENTS_OF_A_CALL) {
		if (!process_is_profiled())
			return NULL;

		signal_mask previous = lock_enter();

		cpu_call_on_stack(make_room, thread, thread_stacks_work_top(thread));
		lock_leave(previous);
	}
	if (!waits->log || waits->log->is_busy) {
		losses_add(LOSS_WAIT_EVENTS, 1);
		return NULL;
	}
	waits->log->is_busy = true;
	atomic_signal_fence(memory_order_seq_cst);
	return waits->log;
}

static void leave(struct wait_log *log)
{
	atomic_signal_fence(memory_order_seq_cst);
	log->is_busy = false;
}

static struct wait_event *put(struct wait_log *log, const struct wait_event *event)
{
	uint32_t head = atomic_load_explicit(&log->head, memory_order_relaxed);
	struct wait_event *stored = &log->events[head % LOG_EVENTS];

	*stored = *event;
	/* Pairs with the load in logs_read(). */
	atomic_store_explicit(&log->head, head + 1, memory_order_release);
	return stored;
}

/* Make releases of OBJECT, which may be NULL, take the slow path, instead of those before. */
static void watch(atomic_uint **raised, const void *object)
{
	if (*raised)
		--**raised;
	*raised = object ? &WAITS_LIBRARY.waiters[waits_hash(object)] : NULL;
	if (*raised)
		++**raised;
}

static bool begin_wait(const struct wait_call *call)
{
	struct wait_log *log = thread_self && thread_self->paused ? NULL : enter();

	if (!log)
		return false;

	bool is_barrier = call->kind == WAIT_BARRIER || call->kind == WAIT_OPENMP_BARRIER;
	uint32_t stack = stacks_take(
		&log->stacks, thread_self,
		(struct stack_origin){ (uintptr_t)call->caller, 0, call->is_after_caller });
	int64_t now = read_clock();

	watch(&log->raised[0], is_barrier ? NULL : call->object);
	watch(&log->raised[1], call->mutex);
	if (call->releases_contended_mutex)
		put(log, &(struct wait_event){ now, (uintptr_t)call->mutex, 0, stack, WAIT_RELEASES,
					       RELEASE_PLAIN, false });
	put(log, &(struct wait_event){ now, (uintptr_t)call->object, (uintptr_t)call->mutex, stack,
				       WAIT_BEGINS, call->kind, call->has_deadline });
	leave(log);
	return true;
}

static void end_wait(enum wait_outcome outcome)
{
	struct wait_log *log = enter();

	if (!log)
		return;
	put(log, &(struct wait_event){ read_clock(), .type = WAIT_ENDS, .detail = outcome });
	if (outcome != OUTCOME_GAVE_UP)
		watch(&log->raised[0], NULL);
	watch(&log->raised[1], NULL);
	leave(log);
}

/* A stack may take microseconds, so only the first objects get one.  An allocator may be calling.
 */
static void note_init(enum wait_type kind, const void *object, const void *caller)
{
	enum { MOST_STACKS = 4096 };
	static atomic_uint taken;
	struct wait_log *log = thread_self ? enter() : NULL;

	if (!log)
		return;

	uint32_t stack = taken < MOST_STACKS && ++taken
				 ? stacks_take(&log->stacks, thread_self,
					       (struct stack_origin){ .caller = (uintptr_t)caller })
				 : 0;

	put(log, &(struct wait_event){ read_clock(), (uintptr_t)object, 0, stack, WAIT_INITIALISES,
				       kind, false });
	leave(log);
}

static struct wait_event *put_release(enum wait_release how, const void *object, const void *caller,
				      bool with_stack)
{
	struct wait_log *log = enter();

	if (!log)
		return NULL;

	uint32_t stack = with_stack
				 ? stacks_take(&log->stacks, thread_self,
					       (struct stack_origin){ .caller = (uintptr_t)caller })
				 : STACK_TO_COME;
	struct wait_event *event =
		put(log, &(struct wait_event){ read_clock(), (uintptr_t)object, (uintptr_t)caller,
					       stack, WAIT_RELEASES, how, false });

	leave(log);
	return event;
}

static void wake(enum wait_release how, const void *object, const void *caller)
{
	put_release(how, object, caller, true);
}

static struct wait_event *before_unlock(enum wait_release how, const void *object,
					const void *caller)
{
	return put_release(how, object, caller, false);
}

static void after_unlock(struct wait_event *event, bool has_succeeded, const void *locked_at)
{
	struct wait_log *log = event ? enter() : NULL;

	if (!log)
		return;

	struct stack_origin origin = { event->other, (uintptr_t)locked_at, false };
	uint32_t stack =
		has_succeeded ? stacks_take(&log->stacks, thread_self, origin) : STACK_OF_NO_EVENT;

	atomic_store_explicit(&event->stack, stack, memory_order_relaxed);
	leave(log);
}

bool waits_library_is_loaded(void)
{
	return &WAITS_LIBRARY;
}

static void start(void)
{
	static const struct waits_recorder recorder = { begin_wait, end_wait,	   note_init,
							wake,	    before_unlock, after_unlock };
	static struct stub_area wrappers;

	offset_in_thread = threads_reserve(sizeof(struct thread_waits));
	wrappers.start = (uintptr_t)WAITS_LIBRARY.text_start;
	wrappers.size = (size_t)(WAITS_LIBRARY.text_end - WAITS_LIBRARY.text_start);
	stub_areas_add(&wrappers);
	WAITS_LIBRARY.recorder = &recorder;
}

static void start_in_child(void)
{
	for (size_t i = 0; i < COUNT_OF(WAITS_LIBRARY.waiters); i++)
		if (WAITS_LIBRARY.waiters[i])
			WAITS_LIBRARY.waiters[i] = 0;
	logs_start_in_child();
	blame_start_in_child();
	sharing_start_in_child();
	totals_start_in_child();
}

static void flush_all(void)
{
	int64_t now = read_clock();

	logs_read(now, now);
	for (struct wait_log *log = logs; log; log = log->next)
		blame_flush(&log->waiter);
}

/* The slices are cleared next. */
static void reset(void)
{
	flush_all();
	for (struct wait_log *log = logs; log; log = log->next)
		log->waiter.since = most(log->waiter.since, call_totals.started_at);
}

static void set_counting(bool enabled)
{
	totals_set_recording(enabled, read_clock());
}

static void begin_thread(struct thread *thread, bool is_caller)
{
	if (is_caller)
		waits_of(thread)->handle = (uintptr_t)pthread_self();
}

/* A sample from libc's start or end of the thread does not show what it was for. */
static bool is_under_start(const struct thread *thread, uint32_t frame)
{
	uint32_t module = place_module(modules_place((uintptr_t)thread->start));

	while (frame && place_module(tally_at(&frames, frame - 1)->key.b) != module)
		frame = (uint32_t)tally_at(&frames, frame - 1)->key.a;
	return frame || !thread->start;
}

static void add_samples(struct samples *samples)
{
	if (samples->kind == COUNTER_RUNNING && is_under_start(samples->thread, frames_of(samples)))
		waits_of(samples->thread)->last_sample = frames_of(samples);
}

/* A thread that ends has left its wait, if it was cancelled there, and releases who joins it. */
static void flush_thread(struct thread *thread)
{
	const struct thread_waits *waits = waits_of(thread);
	bool is_joined = WAITS_LIBRARY.waiters[waits_hash((const void *)waits->handle)];

	if (thread != thread_self || !thread->exiting || !(is_joined || waits->log))
		return;

	int64_t now = read_clock();

	if (waits->log && !waits->log->is_busy && unread(waits->log) < LOG_EVENTS)
		put(waits->log, &(struct wait_event){ now, .type = WAIT_ENDS, OUTCOME_FAILURE });
	if (!is_joined)
		return;
	logs_read(now, now);
	samples_collect_thread(thread);
	blame_release(RELEASE_PLAIN, waits->handle,
		      (struct release){ now,
					waits->last_sample
						? waits->last_sample
						: stacks_of_one((uintptr_t)thread->start),
					NULL });
}

static void end_thread(struct thread *thread)
{
	struct wait_log *log = waits_of(thread)->log;

	if (!log)
		return;

	int64_t last = log->events[(log->head - 1) % LOG_EVENTS].time;

	if (unread(log))
		logs_read(last, last);
	blame_end(&log->waiter, last, OUTCOME_NO_WAIT);
	blame_flush(&log->waiter);
	watch(&log->raised[0], NULL);
	watch(&log->raised[1], NULL);
	logs_close(log);
	waits_of(thread)->log = NULL;
}

/* Come back when the fullest log is a third full, so that its thread need not empty it. */
static void make_round(void)
{
	static int64_t last_at;
	int64_t now = read_clock();
	uint32_t fullest = logs_read(now, now - NS_PER_SECOND);

	time_to_next_round =
		most(least(now - last_at, NS_PER_SECOND) * (LOG_EVENTS / 3) / (fullest + 1),
		     SHORTEST_ROUND_NS);
	last_at = now;
}

static void adjust_sleep(int64_t *ns)
{
	*ns = least(*ns, time_to_next_round);
}

static uintptr_t mutex_of(const struct waiter *waiter)
{
	return waiter->is_signalled	    ? waiter->mutex
	       : waiter->kind == WAIT_MUTEX ? waiter->object
					    : 0;
}

/* The kernel's id of the thread that WAITER is waiting for, where the object tells; else 0. */
static uint64_t owner_for(const struct waiter *waiter)
{
	struct peek peek = { .copies = &(struct peek_copies){ 0 } };
	uintptr_t mutex = mutex_of(waiter);
	pid_t owner = 0;

	if (mutex)
		peek_copy(&peek, mutex + offsetof(pthread_mutex_t, __data.__owner), &owner,
			  sizeof owner);
	else if (waiter->kind == WAIT_RWLOCK)
		peek_copy(&peek, waiter->object + RWLOCK_WRITER * sizeof(int), &owner,
			  sizeof owner);
	else if (waiter->kind == WAIT_JOIN)
		FOR_EACH_THREAD_SLOT(slot)
			owner = waits_of(slot->thread)->handle == waiter->object ? slot->tid
										 : owner;
	return positive(owner);
}

/* How many threads have not ended; or if TID is not 0, whether that one is among them. */
static uint64_t count_alive(uint64_t tid)
{
	uint64_t count = 0;

	FOR_EACH_THREAD_SLOT(slot)
		count += !slot->thread->exiting && (!tid || (uint64_t)slot->tid == tid);
	return count;
}

static bool may_be_shared(const struct waiter *waiter)
{
	enum { PROCESS_SHARED = 128 };
	struct peek peek = { .copies = &(struct peek_copies){ 0 } };
	int kind = PROCESS_SHARED;

	if (mutex_of(waiter))
		peek_copy(&peek, mutex_of(waiter) + offsetof(pthread_mutex_t, __data.__kind), &kind,
			  sizeof kind);
	return kind & PROCESS_SHARED;
}

static void put_open_wait(struct detail_writer *writer, const struct waiter *waiter, int64_t now,
			  uint64_t threads)
{
	const uint64_t owner = owner_for(waiter);
	const bool is_gone = owner && !count_alive(owner);
	const int64_t origin = call_totals.started_at;
	int64_t from, until;

	totals_last_recorded(&from, &until);

	const uint64_t numbers[OPEN_WAIT_NUMBERS] = {
		[OPEN_WAIT_THREAD] = waiter->thread->id,
		[OPEN_WAIT_SITE] = blame_current_site(waiter),
		[OPEN_WAIT_BEGAN_NS] = positive(waiter->began - origin),
		[OPEN_WAIT_FROM_NS] = positive(most(waiter->since, from) - origin),
		[OPEN_WAIT_UNTIL_NS] = positive(least(now, until) - origin),
		[OPEN_WAIT_COUNT] = waiter->is_signalled ? !waiter->mutex_site : waiter->uncounted,
		[OPEN_WAIT_OWNER] = owner,
		[OPEN_WAIT_OWNER_IS_GONE] = is_gone,
		[OPEN_WAIT_MAY_END] = (waiter->has_deadline && !waiter->is_signalled) ||
				      (is_gone && may_be_shared(waiter)),
		[OPEN_WAIT_THREADS] = threads,
	};

	if (numbers[OPEN_WAIT_SITE])
		detail_put(writer, DETAIL_OPEN_WAIT, numbers, OPEN_WAIT_NUMBERS, NULL, 0);
}

static void put_items(struct detail_writer *writer)
{
	int64_t now = read_clock();
	uint64_t threads = count_alive(0);

	/* This may add sites, which must come first. */
	for (const struct wait_log *log = logs; log; log = log->next)
		blame_current_site(&log->waiter);
	totals_write(writer);
	for (const struct wait_log *log = logs; log; log = log->next)
		if (log->waiter.is_waiting)
			put_open_wait(writer, &log->waiter, now, threads);
}

const struct feature waits_feature = {
	.start = start,
	.start_in_child = start_in_child,
	.reset = reset,
	.set_counting = set_counting,
	.begin_thread = begin_thread,
	.flush_thread = flush_thread,
	.end_thread = end_thread,
	.round = make_round,
	.adjust_sleep = adjust_sleep,
	.add_samples = add_samples,
	.copy = flush_all,
	.put_items = put_items,
};
