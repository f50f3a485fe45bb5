#include "profil/sampler.h"

#include <linux/close_range.h>
#include <sys/prctl.h>

#include "base/os/futex.h"
#include "base/os/link.h"
#include "base/os/valgrind.h"
#include "base/process/elf_object.h"
#include "base/process/lock.h"
#include "base/process/losses.h"
#include "base/process/message.h"
#include "base/process/process.h"
#include "base/process/procfs.h"
#include "base/process/settings.h"
#include "base/util/random.h"
#include "profil/collect/blocked_threads.h"
#include "profil/collect/round.h"
#include "profil/sample/thread_state.h"
#include "profil/sched/sched_log.h"

enum state { STOPPED, CHANGING, RUNNING, STOPPING };

/* Small, because a program may lock all of its memory.  libc takes the TLS out of it. */
enum { STACK_SIZE = 128 * 1024, LARGEST_STACK = 1 << 30 };

/* setuid() in any thread waits until every thread has taken that signal. */
#define SAMPLER_MASK (MASK_ALL & ~mask_of(SAMPLE_SIGNAL))

#define STOP_POLL_NS (20 * NS_PER_US)

static const struct sampler_hooks *hooks;
static size_t stack_size;
static atomic_int state;
static _Atomic pid_t tid;
static _Atomic int64_t ended_samplers_ns;
static atomic_bool last_start_failed, is_stopped_for_good;
static bool may_be_last;

struct schedule {
	int64_t last_round, next_alone_check;
};

/* Threads that leave by a raw system call stop nothing, and must not leave the sampler behind. */
static bool is_all_that_is_left(void)
{
	char stat[128];

	return procfs_thread_count() == 2 &&
	       procfs_read_thread(process.pid, "stat", stat, sizeof stat) > 0 &&
	       *procfs_stat_field(stat, 3) == 'Z';
}

static int64_t time_to_sleep(const struct schedule *schedule)
{
	int64_t now = clock_now(), span = round_time_to_next(now);

	if (settings.wall_clock) {
		int64_t busy = now - schedule->last_round;

		if (settings.period_ns < span)
			span = settings.period_ns > NS_PER_MS ? settings.period_ns : NS_PER_MS;
		/* With many threads, sample less often rather than use a fifth of a core. */
		if (span < 4 * busy)
			span = 4 * busy;
		/* At random, so as not to fall in step with a periodic thread. */
		span = span / 2 + (int64_t)(random_next() % (uint64_t)(span + 1));
	}
	return span;
}

static bool tick(struct schedule *schedule)
{
	int64_t now = clock_now();

	if (settings.wall_clock)
		blocked_threads_sample(now - schedule->last_round);
	schedule->last_round = now;

	signal_mask previous = lock_enter();

	round_run(tid);
	lock_leave(previous);
	round_snapshot_if_due();
	if (now < schedule->next_alone_check)
		return true;
	schedule->next_alone_check = now + NS_PER_SECOND / 2;
	return !is_all_that_is_left();
}

/* Then its files never take a number that the program expects, or get closed by it. */
static void leave_descriptor_table(void)
{
	if (SYS(close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0)
		message_from_private_table();
}

static void *run(void *unused)
{
	int64_t now = clock_now();
	struct schedule schedule = { now, now + NS_PER_SECOND / 2 };

	hooks->pause_counting();
	valgrind_hush(true);
	SYS(prctl, PR_SET_NAME, "gmon-sampler");
	if (!may_be_last)
		leave_descriptor_table();
	/* Then waking it does not preempt the program.  Blocked threads must be read on time,
	 * though. */
	if (!settings.wall_clock && SYS(sched_getscheduler, 0) == SCHED_OTHER)
		SYS(sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){ 0 });
	sched_log_begin_sampler();
	tid = sys_tid();
	state = RUNNING;
	do
		futex_wait(&state, RUNNING, time_to_sleep(&schedule));
	while (state == RUNNING && tick(&schedule));
	sched_log_end_sampler();
	ended_samplers_ns += clock_read_thread(0, THREAD_CPU);
	valgrind_hush(false);
	return unused;
}

void sampler_prepare(const struct sampler_hooks *sampler_hooks, bool may_be_last_thread)
{
	may_be_last = may_be_last_thread;
	hooks = sampler_hooks;
	stack_size = STACK_SIZE + elf_object_tls_size();
}

static int create_thread(size_t size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, size);

	int error = link_libc()->pthread_create(&thread, &attributes, run, NULL);

	pthread_attr_destroy(&attributes);
	return error;
}

void sampler_start(void)
{
	int expected = STOPPED, saved_errno = errno;

	if (state != STOPPED || is_stopped_for_good)
		return;

	/* The new thread inherits the mask. */
	signal_mask previous = mask_set(SAMPLER_MASK);

	if (atomic_compare_exchange_strong(&state, &expected, CHANGING)) {
		int error = EINVAL;

		round_expect_sampler(true);
		hooks->pause_counting();
		for (size_t size = stack_size; error == EINVAL && size < LARGEST_STACK; size *= 8)
			error = create_thread(size);
		hooks->resume_counting();
		/* EINVAL is what follows unshare(CLONE_NEWPID), after which no thread can be made.
		 */
		if (error && !last_start_failed && (error != EINVAL || sampler_is_needed()))
			losses_add_failure(LOSS_SAMPLER, -error);
		last_start_failed = error;
		if (error) {
			round_expect_sampler(false);
			state = STOPPED;
		}
	}
	mask_set(previous);
	errno = saved_errno;
}

bool sampler_stop(int64_t patience_ns)
{
	int64_t started = clock_now();

	if (tid == sys_tid())
		return false;
	for (int seen; (seen = state) != STOPPED; clock_sleep(STOP_POLL_NS)) {
		if (seen == RUNNING && atomic_compare_exchange_strong(&state, &seen, STOPPING)) {
			futex_wake(&state, 1);
		} else if (seen == STOPPING && SYS(tgkill, process.pid, tid, 0) < 0 &&
			   atomic_compare_exchange_strong(&state, &seen, CHANGING)) {
			tid = 0;
			round_expect_sampler(false);
			state = STOPPED;
			return true;
		}
		if (clock_now() - started > patience_ns)
			return true;
	}
	return false;
}

void sampler_stop_for_good(void)
{
	is_stopped_for_good = true;
	if (sampler_stop(INT64_MAX) && settings.wall_clock)
		losses_add_failure(LOSS_SAMPLER, -EPERM);
}

bool sampler_is_needed(void)
{
	return settings.interval_ns || settings.wall_clock || settings.use_perf || settings.sched;
}

pid_t sampler_tid(void)
{
	return state == RUNNING ? tid : 0;
}

int64_t sampler_cpu_time(void)
{
	pid_t running = sampler_tid();

	return ended_samplers_ns + (running ? clock_read_thread(running, THREAD_CPU) : 0);
}

void sampler_forget_in_child(void)
{
	state = STOPPED;
	tid = 0;
	ended_samplers_ns = 0;
	last_start_failed = false;
	round_expect_sampler(false);
}
