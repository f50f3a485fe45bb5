/* The beginning and end of a timed call or span.  The usual one takes no lock. */
#include "features/latency/timing.h"

#include "base/os/link.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/process/thread_stacks.h"
#include "base/util/bounds.h"
#include "features/latency/fast_clock.h"
#include "features/latency/slow_calls.h"
#include "libgmon/libgmon.h"
#include "mcount/mcount.h"

enum {
	/* At an entry, a reading will do if it is younger than this part of a slow call. */
	READING_AGE_PART = 10,
	/* Readings at entries take at most this part of a thread's time. */
	READINGS_SHARE = 100,
	/* One label's spans nest this deep in a thread.  A deeper one drops the outermost. */
	SPAN_DEPTHS = 4096,
};

#define OLDEST_READING_NS NS_PER_MS
/* One that took longer was preempted. */
#define COSTLIEST_READING_NS (20 * NS_PER_US)
/* A thread that took few readings for this long may take them faster for a while. */
#define READINGS_CREDIT_NS (200 * NS_PER_MS)

/* Explaining a call takes microseconds, which would be much of a younger one that it is inside. */
#define YOUNG_CALL_NS (200 * NS_PER_US)

#define RARELY __attribute__((cold, noinline))

static PER_PROCESS _Atomic int64_t reset_at;

/* Frames, by hash, whose call was taken for abandoned.  If one returns, its stack was copied. */
static PER_PROCESS _Atomic uintptr_t reused_frames[256];
static atomic_bool are_stacks_copied;

/*
 * Take the lock, unless the caller may have it already: the runtime blocks every signal, which libc
 * does not let the program do.  The few functions of libc that it calls may be timed too.
 */
static bool lock_if_safe(signal_mask *previous)
{
	if (!process_is_profiled())
		return false;
	*previous = mask_set(MASK_ALL);
	if ((*previous | mask_of(SIGKILL) | mask_of(SIGSTOP)) == MASK_ALL)
		return false;
	lock_acquire();
	return true;
}

static RARELY struct recorder *first_recorder(void)
{
	signal_mask previous;

	if (!lock_if_safe(&previous))
		return NULL;
	lock_release();

	struct thread *thread = threads_self();

	lock_acquire();
	if (thread)
		recorders_lend(thread);
	lock_leave(previous);
	return thread ? *recorders_in(thread) : NULL;
}

static inline struct recorder *own_recorder(void)
{
	struct thread *thread = thread_self;
	struct recorder *recorder = thread ? *recorders_in(thread) : NULL;

	return recorder ? recorder : first_recorder();
}

static inline bool is_recording(void)
{
	return image.recording && !mcount_thread_is_paused();
}

static RARELY void read_at_entry(struct lease *lease, int64_t now)
{
	readings_take(&lease->reading);

	int64_t cost = least(fast_clock_now() - now, COSTLIEST_READING_NS);

	lease->may_read_at =
		most(lease->may_read_at, now - READINGS_CREDIT_NS) + READINGS_SHARE * cost;
}

static inline bool wants_reading(const struct lease *lease, uint32_t timer, int64_t now)
{
	int64_t age = now - lease->reading.at;

	return now >= lease->may_read_at &&
	       (age > OLDEST_READING_NS || (age > timers[timer].slow_ns / READING_AGE_PART &&
					    now - lease->innermost_start > YOUNG_CALL_NS));
}

static inline void begin(uint32_t timer, uintptr_t key, uintptr_t frame, uint64_t registers,
			 uintptr_t return_address)
{
	struct recorder *recorder = own_recorder();
	struct timer_sums *own = recorder ? recorders_sums(recorder, timer) : NULL;
	struct open_call *call = own ? open_calls_add(key) : NULL;

	if (!call) {
		losses_add(LOSS_TIMED_CALLS, 1);
		return;
	}

	struct lease *lease = &recorder->lease;

	/* If a handler leaves from here by longjmp(), the entry is just an abandoned one. */
	call->timer = timer;
	call->thread = lease->thread->id;
	call->return_address = return_address;
	call->frame = frame;
	call->registers = registers;
	call->twins = 0;
	if (frame > own->outermost_frame)
		own->outermost_frame = frame;
	cpu_add(&own->sums[SUM_BEGUN], 1);
	cpu_add(&lease->open_calls, 1);

	int64_t now = fast_clock_now();

	if (wants_reading(lease, timer, now)) {
		read_at_entry(lease, now);
		now = fast_clock_now();
	}
	call->outer_start = lease->innermost_start;
	call->start = lease->innermost_start = now;
	call->before = lease->reading;
}

static RARELY void note_slow(struct ended_call ended, struct timer_sums *own)
{
	_Atomic int64_t *longest = &timers[ended.call->timer].longest_ns;
	signal_mask previous;

	for (int64_t seen = *longest;
	     seen < ended.ns && !atomic_compare_exchange_weak(longest, &seen, ended.ns);)
		;
	/* As a recursion unwinds, every level is the slowest so far. */
	if (ended.call->frame < own->outermost_frame && ended.call->start < own->explained_at &&
	    ended.call->start + ended.ns - own->explained_at < YOUNG_CALL_NS)
		return;
	readings_take(&ended.recorder->lease.reading);
	if (lock_if_safe(&previous)) {
		cpu_call_on_stack(slow_calls_add, &ended,
				  thread_stacks_work_top(ended.recorder->lease.thread));
		lock_leave(previous);
	}
	own->explained_at = fast_clock_now();
}

static inline void end(struct open_call *call, int64_t now)
{
	struct recorder *recorder = own_recorder();
	struct timer_sums *own = recorder ? recorders_sums(recorder, call->timer) : NULL;
	int64_t ns = most(now - call->start, 1);

	if (recorder) {
		cpu_add(&recorder->lease.open_calls, UINT64_MAX);
		recorder->lease.innermost_start =
			least(recorder->lease.innermost_start, call->outer_start);
	}
	if (own && call->start >= reset_at) {
		cpu_add(&own->sums[SUM_NS], (uint64_t)ns);
		cpu_add(&own->sums[SUM_BUCKETS + histogram_bucket((uint64_t)ns)], 1);
		if (ns > timers[call->timer].slow_ns)
			note_slow((struct ended_call){ call, recorder, ns }, own);
	}
	if (own && call->frame == own->outermost_frame)
		own->outermost_frame = 0;
	open_calls_remove(call);
}

uint32_t timing_add_function(uintptr_t address)
{
	signal_mask previous = lock_enter();
	uint32_t id = timers_add_function(address);

	lock_leave(previous);
	return id;
}

static inline _Atomic uintptr_t *reuse_of(uintptr_t frame)
{
	return &reused_frames[open_calls_hash(frame) % COUNT_OF(reused_frames)];
}

/* The top bit is left to spans. */
static inline uintptr_t copied_call_key(uintptr_t frame, uint64_t registers)
{
	return (frame + registers * UINT64_C(0x9e3779b97f4a7c15)) & INT64_MAX;
}

/* A call's return could not be told from its twin's, so both stay unfinished. */
static RARELY void begin_twin(uint32_t timer)
{
	struct recorder *recorder = own_recorder();
	struct timer_sums *own = recorder ? recorders_sums(recorder, timer) : NULL;

	if (own)
		cpu_add(&own->sums[SUM_BEGUN], 1);
	else
		losses_add(LOSS_TIMED_CALLS, 1);
}

void timing_enter(uint32_t function, uintptr_t frame, uint64_t registers, uintptr_t return_address,
		  bool is_tail)
{
	const bool is_copied = are_stacks_copied;
	const uintptr_t key = is_copied ? copied_call_key(frame, registers) : frame;
	bool has_twin = false;

	FOR_EACH_OPEN_CALL(call, key) {
		if (is_copied && !is_tail)
			call->twins = (call->twins ? call->twins : 1) + 1;
		if (call->twins) {
			has_twin = true;
		} else if (!is_tail) {
			open_calls_remove(call);
			*reuse_of(frame) = frame;
		} else if (call->timer == function) {
			end(call, fast_clock_now());
		}
	}
	/* A call that is not recorded finds no entry at its return either, which proves nothing. */
	if (!is_recording()) {
		if (*reuse_of(frame) == frame)
			*reuse_of(frame) = 0;
	} else if (has_twin) {
		begin_twin(function);
	} else {
		begin(function, key, frame, registers, return_address);
	}
}

void timing_leave(uintptr_t frame, uint64_t registers)
{
	const uintptr_t key = are_stacks_copied ? copied_call_key(frame, registers) : frame;
	int64_t now = 0;

	FOR_EACH_OPEN_CALL(call, key) {
		if (call->twins) {
			if (--call->twins == 0)
				open_calls_remove(call);
		} else if (call->registers == registers || *reuse_of(frame) != frame) {
			now = now ? now : fast_clock_now();
			end(call, now);
		}
	}
	if (!now && *reuse_of(frame) == frame)
		timing_expect_copied_stacks();
}

void timing_expect_copied_stacks(void)
{
	are_stacks_copied = true;
}

/* No frame has the top bit.  As with frames, a deeper one is lower. */
static inline uintptr_t span_key(const struct thread *thread, uint32_t timer, uint64_t depth)
{
	return UINT64_C(1) << 63 |
	       (((uint64_t)thread->id * MOST_TIMERS + timer) * SPAN_DEPTHS + -depth % SPAN_DEPTHS);
}

static RARELY uint32_t add_label(const char *label)
{
	signal_mask previous;
	uint32_t timer = 0;

	if (timers_have_room_for_label() && lock_if_safe(&previous)) {
		timer = timers_add_label(label);
		lock_leave(previous);
	}
	return timer;
}

/* Sets *TIMER, or leaves it 0 if there are too many labels.  NULL if the span cannot be timed. */
static inline struct timer_sums *sums_for_label(const char *label, uint32_t *timer)
{
	label = label ? label : "";
	*timer = timers_find_label(label);
	if (!*timer && !(*timer = add_label(label)))
		return NULL;

	struct recorder *recorder = own_recorder();

	return recorder ? recorders_sums(recorder, *timer) : NULL;
}

/* Depths are kept while recording is paused too, so that each end still finds its own begin. */
EXPORT void gmon_span_begin(const char *label)
{
	if (!settings.detail || !process.is_started)
		return;

	uint32_t timer;
	struct timer_sums *own = sums_for_label(label, &timer);

	if (!own) {
		losses_add(timer ? LOSS_TIMED_CALLS : LOSS_SPAN_LABELS, is_recording());
		return;
	}
	cpu_add(&own->depth, 1);

	const uintptr_t key = span_key(thread_self, timer, own->depth);

	FOR_EACH_OPEN_CALL(call, key)
		open_calls_remove(call);
	if (is_recording())
		begin(timer, key, key, 0, (uintptr_t)__builtin_return_address(0));
}

EXPORT void gmon_span_end(const char *label)
{
	if (!settings.detail || !process.is_started)
		return;

	uint32_t timer;
	struct timer_sums *own = sums_for_label(label, &timer);

	if (own && own->depth) {
		const uintptr_t key = span_key(thread_self, timer, own->depth);

		FOR_EACH_OPEN_CALL(call, key)
			end(call, fast_clock_now());
		cpu_add(&own->depth, UINT64_MAX);
	} else if (own && is_recording()) {
		cpu_add(&own->sums[SUM_STRAY_ENDS], 1);
	}
}

void timing_forget_open_calls(void)
{
	if (recorders)
		reset_at = fast_clock_now();
}

void timing_drop_spans(const struct thread *thread)
{
	for (uint32_t timer = 1; timer <= timers_count(); timer++) {
		struct timer_sums *own = (*recorders_in(thread))->by_timer[timer];

		if (own)
			own->outermost_frame = 0;
		if (own && own->depth > SPAN_DEPTHS)
			own->depth = SPAN_DEPTHS;
		for (; own && own->depth; own->depth--)
			FOR_EACH_OPEN_CALL(call, span_key(thread, timer, own->depth))
				open_calls_remove(call);
	}
}
