#include "profil/sample/perf_source.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/os/pages.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/util/random.h"
#include "profil/sample/thread_state.h"

/*
 * Signals queue up while a thread blocks them by a raw system call, and when the queue is full the
 * kernel sends SIGIO, which kills.  So an event needs room in the queue, and is closed if unheard.
 */
enum { LEAST_QUEUE_ROOM = 8192, MOST_UNHEARD = 512 };

static atomic_bool is_in_use;

static size_t ring_bytes(void)
{
	return 2 * process.page_size;
}

static long send_signals_to(int fd, pid_t tid)
{
	struct f_owner_ex owner = { F_OWNER_TID, tid };
	long result = SYS(fcntl, fd, F_SETSIG, SAMPLE_SIGNAL);

	if (result == 0)
		result = SYS(fcntl, fd, F_SETOWN_EX, &owner);
	return result ? result : SYS(fcntl, fd, F_SETFL, O_ASYNC);
}

/* Returns the event's ring, or -errno.  The mapping keeps the event alive without a descriptor. */
static long open_event(pid_t tid, uint64_t period, bool fires_once)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.sample_period = period,
		.disabled = 1,
		/* Even for root: a signal raised in the kernel would cut a sleep short. */
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	struct rlimit queue = { 0 };

	SYS(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &queue);
	if (queue.rlim_cur < LEAST_QUEUE_ROOM)
		return -EAGAIN;

	long fd = SYS(perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return fd;

	long result = send_signals_to((int)fd, tid);

	if (result == 0)
		result = SYS(mmap, NULL, ring_bytes(), PROT_READ, MAP_SHARED, fd, 0);
	if (result > 0)
		SYS(ioctl, fd, fires_once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE,
		    fires_once);
	SYS(close, fd);
	return result;
}

/* Returns 0 or -errno. */
static int start_event(struct thread *thread, uint64_t period, bool is_first)
{
	thread->sampling->perf_is_first_period = is_first;
	long ring = open_event(thread->tid, period, is_first);

	if (ring < 0)
		return (int)ring;
	thread->sampling->perf_ring = (void *)ring;
	is_in_use = true;
	return 0;
}

static void start_own_event(struct thread *thread, uint64_t period, bool is_first)
{
	int result = start_event(thread, period, is_first);

	if (result < 0)
		losses_add_failure(LOSS_THREAD_PERF, result);
}

void perf_source_start(struct thread *thread)
{
	/* A random first period gives a thread shorter than a period its fair chance. */
	start_own_event(thread, 1 + random_next() % (uint64_t)settings.period_ns, true);
}

bool perf_source_start_for(struct thread *thread)
{
	return start_event(thread, (uint64_t)settings.period_ns, false) == 0;
}

bool perf_source_is_in_use(void)
{
	return is_in_use;
}

void perf_source_note_signal(struct thread *thread)
{
	thread->sampling->perf_signals++;
	if (thread->sampling->perf_is_first_period) {
		lock_acquire();
		perf_source_stop(thread);
		lock_release();
		start_own_event(thread, (uint64_t)settings.period_ns, false);
	}
}

void perf_source_stop(struct thread *thread)
{
	pages_unmap(atomic_exchange(&thread->sampling->perf_ring, NULL), ring_bytes());
}

void perf_source_stop_if_ignored(struct thread *thread)
{
	struct sampling *sampling = thread->sampling;
	const volatile struct perf_event_mmap_page *ring = sampling->perf_ring;

	if (!ring)
		return;

	/* Each period leaves a record that is nothing but a header; throttling adds a few more. */
	uint64_t periods = ring->data_head / sizeof(struct perf_event_header);

	if (sampling->perf_signals != sampling->perf_signals_checked ||
	    periods < sampling->perf_periods_checked) {
		sampling->perf_signals_checked = sampling->perf_signals;
		sampling->perf_periods_checked = periods;
	} else if (periods > sampling->perf_periods_checked + MOST_UNHEARD) {
		perf_source_stop(thread);
		losses_add(LOSS_THREAD_PERF, 1);
	}
}
