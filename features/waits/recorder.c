#include "features/waits/recorder.h"

#include <pthread.h>

#include "base/os/clock.h"
#include "base/os/quick_clock.h"
#include "base/process/losses.h"
#include "base/process/stub_areas.h"
#include "base/util/bounds.h"
#include "features/detail/frames.h"
#include "features/waits/calls.h"
#include "features/waits/holders.h"
#include "features/waits/open_waits.h"
#include "features/waits/running.h"
#include "features/waits/sharing.h"
#include "libgmon/output/call_totals.h"

#define SHORTEST_ROUND_NS (2 * NS_PER_MS)

static _Atomic int64_t time_to_next_round = INT64_MAX;

bool waits_library_is_loaded(void)
{
	return &WAITS_LIBRARY;
}

static void start(void)
{
	static struct stub_area wrappers;

	thread_waits_offset = threads_reserve(sizeof(struct thread_waits));
	running_start();
	wrappers.start = (uintptr_t)WAITS_LIBRARY.text_start;
	wrappers.size = (size_t)(WAITS_LIBRARY.text_end - WAITS_LIBRARY.text_start);
	stub_areas_add(&wrappers);
	WAITS_LIBRARY.recorder = &wait_calls_recorder;
}

static void start_in_child(void)
{
	for (size_t i = 0; i < COUNT_OF(WAITS_LIBRARY.waiters); i++)
		if (WAITS_LIBRARY.waiters[i])
			WAITS_LIBRARY.waiters[i] = 0;
	logs_start_in_child();
	blame_start_in_child();
	holders_start_in_child();
	sharing_start_in_child();
	totals_start_in_child();
}

static void flush_all(void)
{
	int64_t now = quick_clock_now();

	logs_read(now, now);
	for (struct wait_log *log = logs; log; log = log->next)
		blame_flush(&log->waiter);
	losses_add(LOSS_TASK_FUNCTIONS, atomic_exchange(&WAITS_LIBRARY.unseen_tasks, 0));
}

static void copy(void)
{
	flush_all();
	holders_find(quick_clock_now());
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
	totals_set_recording(enabled, quick_clock_now());
}

static void begin_thread(struct thread *thread, bool is_caller)
{
	if (!is_caller)
		return;
	waits_of(thread)->handle = (uintptr_t)pthread_self();
	waits_of(thread)->held = WAITS_LIBRARY.begin_thread();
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
	running_add_samples(samples);
	if (samples->kind == COUNTER_RUNNING && is_under_start(samples->thread, frames_of(samples)))
		waits_of(samples->thread)->last_sample = frames_of(samples);
}

/* A thread that ends has left its wait, if it was cancelled there, and releases who joins it. */
static void flush_thread(struct thread *thread)
{
	const struct thread_waits *waits = waits_of(thread);
	bool is_joined = WAITS_LIBRARY.waiters[waits_hash((const void *)waits->handle)];

	if (thread != thread_self || !thread->exiting)
		return;
	holders_note_exit(thread);
	if (!is_joined && !waits->log)
		return;

	int64_t now = quick_clock_now();

	if (waits->log && !waits->log->is_busy && logs_unread(waits->log) < LOG_EVENTS)
		logs_put(waits->log,
			 &(struct wait_event){ now, .type = WAIT_ENDS, OUTCOME_FAILURE });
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

static void close_log(struct thread *thread)
{
	struct wait_log *log = waits_of(thread)->log;

	if (!log)
		return;

	int64_t last = log->events[(log->head - 1) % LOG_EVENTS].time;

	if (logs_unread(log))
		logs_read(last, last);
	blame_end(&log->waiter, last, OUTCOME_NO_WAIT);
	blame_flush(&log->waiter);
	wait_calls_watch(&log->raised[0], NULL);
	wait_calls_watch(&log->raised[1], NULL);
	logs_close(log);
	waits_of(thread)->log = NULL;
}

static void end_thread(struct thread *thread)
{
	close_log(thread);
	running_end_thread(thread);
}

/* Come back when the fullest log is a third full, so that its thread need not empty it. */
static void make_round(void)
{
	static int64_t last_at;
	int64_t now = quick_clock_now();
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

static void put_items(struct detail_writer *writer)
{
	open_waits_find_sites();
	totals_write(writer);
	open_waits_write(writer);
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
	.copy = copy,
	.put_items = put_items,
};
