#include "features/wall_clock/blocked_threads.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/process/features.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/procfs.h"
#include "base/process/settings.h"
#include "base/process/usage.h"
#include "base/util/bounds.h"
#include "base/util/random.h"
#include "base/util/text.h"
#include "features/detail/frames.h"
#include "profil/collect/round.h"
#include "profil/collect/samples.h"
#include "profil/sampler.h"

enum {
	STACK_COPY_SIZE = 65536,
	SHORT_COPY_SIZE = 16384,
	CHECKS_PER_LOCK = 32,
	/*
	 * Checking a thread costs a system call.  So among many threads, those that stay blocked
	 * are checked only this many a period, but at least this often in the time that they have
	 * slept so far.  The end of a sleep is then off by at most that share of its length.
	 */
	IDLE_CHECKS_PER_PERIOD = 16,
	CHECKS_PER_SLEEP = 16,
};

/* Where a sample counts: its histogram bin, and its stack's innermost frame.  0 means nowhere. */
struct site {
	uintptr_t bin;
	uint32_t frame;
};

/* In the thread's record. */
struct waiting {
	int64_t cpu_ns; /* while this stands still, so does the thread */
	bool is_blocked;
	struct site site;
	int64_t credit_ns;
	int64_t still_ns;     /* how long it is known to have been blocked there */
	int64_t unchecked_ns; /* since then */
	struct excess {
		int64_t busy_ns; /* CPU and run-queue time when it was last found blocked, or 0 */
		int64_t charged_ns; /* by the looks that came after it had run */
		int64_t ns;	    /* that, less the time that it was really blocked */
	} excess;
};

static size_t offset_in_thread;
static int64_t last_woke_at;

static struct {
	char stack[STACK_COPY_SIZE];
	_Alignas(8) char tables[STACK_COPY_SIZE];
	struct unwind unwind;
	struct trace trace;
} * room;

static struct waiting *waiting_of(struct thread *thread)
{
	return (struct waiting *)((char *)thread + offset_in_thread);
}

/* The line ends with "0xSP 0xPC", unless it says "running". */
static bool read_position(pid_t tid, uintptr_t *sp, uintptr_t *pc)
{
	char line[256];
	long length = procfs_read_thread(tid, "syscall", line, sizeof line);

	if (length < 0 && clock_read_thread(tid, THREAD_CPU))
		losses_add_failure(LOSS_WAITS, (int)length);
	*sp = *pc = 0;
	for (const char *cursor = line; *cursor;) {
		if (*cursor++ == 'x') {
			*sp = *pc;
			*pc = text_take_number(&cursor, 16);
		}
	}
	return *sp && *pc;
}

static bool locate(const struct thread *thread, struct site *site)
{
	uintptr_t sp, pc;

	if (!read_position(thread->tid, &sp, &pc))
		return false;
	if (!room && !(room = pages_allocate(sizeof *room))) {
		losses_add_failure(LOSS_WAITS, -ENOMEM);
		return false;
	}

	struct peek_copies copies = { room->tables, sizeof room->tables, 0 };
	struct trace *trace = &room->trace;
	/* The thread may wake and free its stack at any moment, so the kernel does the copying. */
	long copied = peek_through_proc(sp, room->stack,
					features_want.stacks ? STACK_COPY_SIZE : SHORT_COPY_SIZE);

	unwind_start_at_copy(&room->unwind, pc, sp, room->stack, positive(copied), &copies);
	trace_take(trace, &room->unwind, false);
	if (trace->kind == TRACE_PROFILER || trace->kind == TRACE_PAUSED)
		return false;
	*site = (struct site){ trace->charged, features_want.stacks ? frames_find(trace) : 0 };
	return true;
}

uint32_t blocked_threads_find_stack(const struct thread *thread)
{
	struct site site;

	return locate(thread, &site) ? site.frame : 0;
}

/* GRAIN_NS is how much of NS rests on one look at the thread. */
static void charge(struct thread *thread, int64_t ns, int64_t grain_ns)
{
	struct waiting *waiting = waiting_of(thread);
	const int64_t period = settings.period_ns;

	waiting->credit_ns += ns;
	if (waiting->credit_ns >= period)
		samples_add(&(struct samples){ .thread = thread,
					       .kind = COUNTER_WAITING,
					       .weight = { (uint32_t)(waiting->credit_ns / period),
							   (uint32_t)(grain_ns / period) },
					       .bin = waiting->site.bin,
					       .moment = features_want.stacks ? clock_now() : 0,
					       .frame = waiting->site.frame });
	waiting->credit_ns %= period;
}

/* The unchecked time in which the thread, whose clock now reads CPU_NS, did not run. */
static int64_t take_unchecked(struct waiting *waiting, int64_t cpu_ns)
{
	int64_t ns = waiting->unchecked_ns - (cpu_ns - waiting->cpu_ns);

	waiting->unchecked_ns = 0;
	return most(ns, 0);
}

void blocked_threads_settle(struct thread *thread)
{
	struct waiting *waiting = waiting_of(thread);

	if (waiting->unchecked_ns == 0)
		return;

	int64_t cpu = clock_read_thread(thread->tid, THREAD_CPU);

	charge(thread, take_unchecked(waiting, cpu ? cpu : thread->latest.cpu_ns), 0);
}

/*
 * The sampler tends to get a shared CPU just when a thread blocks, and so finds it blocked too
 * often.  A look counts for nothing while the total exceeds the kernel's by more than chance.
 */
static int64_t weigh_look(struct excess *excess, pid_t tid, int64_t cpu_ns, int64_t elapsed_ns)
{
	int64_t runqueue = 0;

	usage_read_runqueue(tid, &runqueue);
	excess->ns = excess->busy_ns ? excess->ns + cpu_ns + runqueue - excess->busy_ns : 0;
	excess->busy_ns = cpu_ns + runqueue;

	int64_t looks = excess->ns / settings.period_ns;

	if (looks > 0 && looks * looks > 2 * (excess->charged_ns / settings.period_ns + 4))
		return 0;
	excess->charged_ns += elapsed_ns;
	excess->ns += elapsed_ns;
	return elapsed_ns;
}

static void check_thread(struct thread *thread, int64_t elapsed_ns)
{
	struct waiting *waiting = waiting_of(thread);
	int64_t cpu = clock_read_thread(thread->tid, THREAD_CPU);

	if (cpu == 0)
		return;
	if (waiting->cpu_ns == 0)
		waiting->credit_ns = (int64_t)(random_next() % (uint64_t)settings.period_ns);

	int64_t unchecked = take_unchecked(waiting, cpu);

	if (cpu == waiting->cpu_ns && waiting->is_blocked) {
		waiting->still_ns += unchecked + elapsed_ns;
		charge(thread, unchecked + elapsed_ns, elapsed_ns);
		return;
	}

	struct site site = waiting->site;
	bool is_blocked = locate(thread, &site);
	/* It woke at some point in the unchecked time: halfway, on average. */
	int64_t before_waking = is_blocked ? unchecked / 2 : unchecked;

	charge(thread, before_waking, before_waking);
	*waiting = (struct waiting){ cpu, is_blocked, site,	      waiting->credit_ns,
				     0,	  0,	      waiting->excess };
	waiting->excess.ns -= elapsed_ns;
	if (is_blocked)
		charge(thread,
		       unchecked - before_waking +
			       weigh_look(&waiting->excess, thread->tid, cpu, elapsed_ns),
		       elapsed_ns);
}

static bool may_go_unchecked(const struct waiting *waiting, int64_t ns, int64_t longest_ns)
{
	return ns < longest_ns && ns < waiting->still_ns / CHECKS_PER_SLEEP;
}

/* Charge ELAPSED_NS to each thread that is blocked. */
static void sample(int64_t elapsed_ns)
{
	unsigned checks = 0;
	signal_mask previous = lock_enter();
	int64_t longest = (int64_t)(threads_count() / IDLE_CHECKS_PER_PERIOD) * settings.period_ns;

	FOR_EACH_THREAD_SLOT(slot) {
		struct thread *thread = slot->thread;
		struct waiting *waiting = waiting_of(thread);

		if (!image.recording || thread->paused || thread->exiting) {
			waiting->excess.busy_ns = 0;
			continue;
		}
		if (may_go_unchecked(waiting, waiting->unchecked_ns + elapsed_ns, longest)) {
			waiting->unchecked_ns += elapsed_ns;
			waiting->excess.busy_ns = 0;
			continue;
		}
		check_thread(thread, elapsed_ns);
		/* Let threads start and end during a long walk. */
		if (++checks % CHECKS_PER_LOCK == 0) {
			lock_leave(previous);
			lock_enter();
		}
	}
	lock_leave(previous);
}

static void start(void)
{
	offset_in_thread = threads_reserve(sizeof(struct waiting));
	features_want.sampler = true;
}

static void between_rounds(enum occurrence what)
{
	int64_t before = last_woke_at;

	if (what == SAMPLER_BEGINS || what == SAMPLER_WAKES)
		last_woke_at = clock_now();
	if (what == SAMPLER_WAKES)
		sample(last_woke_at - before);
}

static void adjust_sleep(int64_t *ns)
{
	if (!sampler_tid())
		return;

	int64_t span = least(*ns, BRISK_ROUND_NS);

	if (settings.period_ns < span)
		span = most(settings.period_ns, NS_PER_MS);
	/* With many threads, sample less often rather than use a fifth of a core. */
	span = most(span, 4 * (clock_now() - last_woke_at));
	/* At random, so as not to fall in step with a periodic thread. */
	*ns = span / 2 + (int64_t)(random_next() % (uint64_t)(span + 1));
}

const struct feature wall_clock_feature = {
	.start = start,
	.flush_thread = blocked_threads_settle,
	.between_rounds = between_rounds,
	.adjust_sleep = adjust_sleep,
};
