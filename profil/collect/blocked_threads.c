#include "profil/collect/blocked_threads.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/procfs.h"
#include "base/process/settings.h"
#include "base/util/random.h"
#include "base/util/text.h"
#include "profil/collect/samples.h"

enum { STACK_COPY_SIZE = 65536, SHORT_COPY_SIZE = 16384, THREADS_PER_LOCK = 32 };

static struct {
	char stack[STACK_COPY_SIZE];
	_Alignas(8) char tables[STACK_COPY_SIZE];
	struct unwind unwind;
	struct trace trace;
} * room;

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

/* The thread may wake and free its stack at any moment, so the kernel does the copying. */
static size_t copy_stack(uintptr_t sp, char *copy)
{
	int fd = sys_open("/proc/thread-self/mem", O_RDONLY);
	long size = 0;

	if (fd >= 0) {
		size = SYS(pread64, fd, copy, settings.detail ? STACK_COPY_SIZE : SHORT_COPY_SIZE,
			   sp);
		SYS(close, fd);
	}
	return size > 0 ? (size_t)size : 0;
}

static bool locate(const struct thread *thread, struct site *site)
{
	uintptr_t sp, pc;

	if (!read_position(thread->tid, &sp, &pc))
		return false;

	struct peek_copies copies = { room->tables, sizeof room->tables, 0 };
	struct trace *trace = &room->trace;

	unwind_start_at_copy(&room->unwind, pc, sp, room->stack, copy_stack(sp, room->stack),
			     &copies);
	trace_take(trace, &room->unwind, false);
	if (trace->kind == TRACE_PROFILER || trace->kind == TRACE_PAUSED)
		return false;
	*site = samples_locate(trace);
	return true;
}

static void sample_thread(struct thread *thread, int64_t elapsed_ns)
{
	struct waiting *waiting = &thread->sampling->waiting;
	int64_t cpu = clock_read_thread(thread->tid, THREAD_CPU);

	if (thread->paused || thread->exiting || cpu == 0)
		return;
	if (waiting->cpu_ns == 0)
		waiting->credit_ns = (int64_t)(random_next() % (uint64_t)settings.period_ns);
	if (cpu != waiting->cpu_ns || !waiting->is_blocked)
		waiting->is_blocked = locate(thread, &waiting->site);
	waiting->cpu_ns = cpu;
	if (!waiting->is_blocked)
		return;
	waiting->credit_ns += elapsed_ns;
	if (waiting->credit_ns >= settings.period_ns)
		samples_add(thread, waiting->site, true,
			    (struct weight){ (uint32_t)(waiting->credit_ns / settings.period_ns),
					     (uint32_t)(elapsed_ns / settings.period_ns) });
	waiting->credit_ns %= settings.period_ns;
}

void blocked_threads_sample(int64_t elapsed_ns)
{
	if (!room && !(room = pages_allocate(sizeof *room))) {
		losses_add_failure(LOSS_WAITS, -ENOMEM);
		return;
	}

	unsigned visited = 0;
	signal_mask previous = lock_enter();

	FOR_EACH_THREAD_SLOT(slot) {
		if (image.recording)
			sample_thread(slot->thread, elapsed_ns);
		/* Let threads start and end during a long walk. */
		if (++visited % THREADS_PER_LOCK == 0) {
			lock_leave(previous);
			lock_enter();
		}
	}
	lock_leave(previous);
}
