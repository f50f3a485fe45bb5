#include "features/waits/calls.h"

#include "base/os/clock.h"
#include "base/os/quick_clock.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/thread_stacks.h"
#include "features/waits/holders.h"

size_t thread_waits_offset;

/* Making room takes a while, so a wait begins with enough for all that comes before its end. */
enum { ROOM_FOR_A_CALL = 6, ROOM_FOR_A_WAIT = 2 * ROOM_FOR_A_CALL };

static void make_room(void *thread)
{
	struct thread_waits *waits = waits_of(thread);
	int64_t now = quick_clock_now();

	if (!waits->log) {
		waits->log = logs_open(thread);
		return;
	}
	logs_read(now, 0);
	if (logs_unread(waits->log) > LOG_EVENTS / 2)
		logs_read(now, now);
}

/* The caller's log, with ROOM for so many events; or NULL.  Follow it with leave(). */
static struct wait_log *enter_for(uint32_t room)
{
	struct thread *thread = threads_self();

	if (!thread)
		return NULL;

	struct thread_waits *waits = waits_of(thread);

	if (!waits->log || logs_unread(waits->log) > LOG_EVENTS - room) {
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

static struct wait_log *enter(void)
{
	return enter_for(ROOM_FOR_A_CALL);
}

static void leave(struct wait_log *log)
{
	atomic_signal_fence(memory_order_seq_cst);
	log->is_busy = false;
}

void wait_calls_watch(atomic_uint **raised, const void *object)
{
	if (*raised)
		--**raised;
	*raised = object ? &WAITS_LIBRARY.waiters[waits_hash(object)] : NULL;
	if (*raised)
		++**raised;
}

static uint32_t stack_for(struct wait_log *log, const struct wait_call *call)
{
	/* The child of a fork has a new log, and may have new frames. */
	if (call->kept && call->kept->log == log)
		return call->kept->frame;

	uint32_t frame =
		stacks_take(&log->stacks, thread_self,
			    (struct stack_origin){ .caller = (uintptr_t)call->caller,
						   .is_after_caller = call->is_after_caller,
						   .is_shallow = call->is_shallow });

	if (call->kept)
		*call->kept = (struct kept_stack){ log, frame };
	return frame;
}

static bool begin_wait(const struct wait_call *call)
{
	struct wait_log *log =
		thread_self && thread_self->paused ? NULL : enter_for(ROOM_FOR_A_WAIT);

	if (!log)
		return false;

	uint32_t stack = stack_for(log, call);
	int64_t now = quick_clock_now();

	wait_calls_watch(&log->raised[0], call->kind == WAIT_BARRIER ? NULL : call->object);
	wait_calls_watch(&log->raised[1], call->mutex);
	if (call->releases_contended_mutex)
		logs_put(log, &(struct wait_event){ now, (uintptr_t)call->mutex, 0, stack,
						    WAIT_RELEASES, RELEASE_PLAIN, false });
	logs_put(log, &(struct wait_event){ now, (uintptr_t)call->object,
					    call->mutex ? (uintptr_t)call->mutex : call->tasks,
					    stack, WAIT_BEGINS, call->kind, call->has_deadline });
	leave(log);
	return true;
}

static void end_wait(enum wait_outcome outcome)
{
	struct wait_log *log = enter();

	if (!log)
		return;
	logs_put(log,
		 &(struct wait_event){ quick_clock_now(), .type = WAIT_ENDS, .detail = outcome });
	if (outcome != OUTCOME_GAVE_UP)
		wait_calls_watch(&log->raised[0], NULL);
	wait_calls_watch(&log->raised[1], NULL);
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

	logs_put(log, &(struct wait_event){ quick_clock_now(), (uintptr_t)object, 0, stack,
					    WAIT_INITIALISES, kind, false });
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
	struct wait_event *event = logs_put(
		log, &(struct wait_event){ quick_clock_now(), (uintptr_t)object, (uintptr_t)caller,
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

	struct stack_origin origin = { event->other, .locked_at = (uintptr_t)locked_at };
	uint32_t stack =
		has_succeeded ? stacks_take(&log->stacks, thread_self, origin) : STACK_OF_NO_EVENT;

	atomic_store_explicit(&event->stack, stack, memory_order_relaxed);
	leave(log);
}

static void note_progress(const struct wait_call *call)
{
	struct wait_log *log = enter();

	if (!log)
		return;

	uint32_t stack = stack_for(log, call);

	logs_put(log, &(struct wait_event){ quick_clock_now(), (uintptr_t)call->object, call->tasks,
					    stack, .type = WAIT_PROGRESSES });
	leave(log);
}

const struct waits_recorder wait_calls_recorder = {
	begin_wait,    end_wait,     note_init,	    wake,
	before_unlock, after_unlock, note_progress, holders_copy_stack,
};
