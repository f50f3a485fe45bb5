#include "base/process/usage.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/process/procfs.h"
#include "base/util/bounds.h"
#include "base/util/text.h"

/* The lock guards it. */
static char status[16384] LARGE;

static bool update_clocks(struct usage *usage, pid_t tid)
{
	int64_t user_ticks = clock_read_thread(tid, THREAD_USER_TICKS);
	int64_t ticks = clock_read_thread(tid, THREAD_TICKS);
	int64_t cpu = clock_read_thread(tid, THREAD_CPU);

	if (cpu == 0)
		return false;
	usage->read_at = clock_now();
	usage->cpu_ns = cpu;
	usage->tick_ns = ticks;
	usage->user_tick_ns = user_ticks;
	return true;
}

void usage_update_own(struct usage *usage)
{
	update_clocks(usage, 0);
	SYS(prctl, PR_GET_NAME, usage->name);
}

bool usage_update_brief(struct usage *usage, const struct usage *first, int64_t longest_ns)
{
	int64_t now = clock_now(), life = now - first->read_at;
	struct rusage own = { 0 };

	if (first->cpu_ns || life > longest_ns || SYS(getrusage, RUSAGE_THREAD, &own) < 0 ||
	    own.ru_nvcsw)
		return false;
	usage->read_at = now;
	usage->cpu_ns = clock_read_thread(0, THREAD_CPU);
	usage->runqueue_ns = life > usage->cpu_ns ? life - usage->cpu_ns : 0;
	usage->user_tick_ns = own.ru_utime.tv_usec * NS_PER_US;
	usage->tick_ns = usage->user_tick_ns + own.ru_stime.tv_usec * NS_PER_US;
	SYS(prctl, PR_GET_NAME, usage->name);
	return true;
}

void usage_update(struct usage *usage, pid_t tid)
{
	char line[THREAD_NAME_SIZE + 1];

	if (tid == sys_tid()) {
		usage_update_own(usage);
	} else if (update_clocks(usage, tid)) {
		long length = procfs_read_thread(tid, "comm", line, sizeof line);

		if (length > 0) {
			line[length - 1] = '\0';
			memcpy(usage->name, line, (size_t)length);
		}
	}
	usage_read_runqueue(tid, &usage->runqueue_ns);
}

void usage_update_times(struct usage *usage, pid_t tid)
{
	if (update_clocks(usage, tid))
		usage_read_runqueue(tid, &usage->runqueue_ns);
}

/* The kernel knows the split only by ticks, so scale it to the exact total, as getrusage() does. */
uint64_t usage_user_ns(const struct usage *first, const struct usage *last)
{
	uint64_t cpu = positive(last->cpu_ns - first->cpu_ns);
	uint64_t ticks = positive(last->tick_ns - first->tick_ns);
	uint64_t user_ticks = positive(last->user_tick_ns - first->user_tick_ns);

	while (ticks >= UINT64_C(1) << 31) {
		ticks /= 2;
		user_ticks /= 2;
	}
	if (user_ticks >= ticks)
		return cpu;
	return cpu / ticks * user_ticks + cpu % ticks * user_ticks / ticks;
}

bool usage_read_runqueue(pid_t tid, int64_t *ns)
{
	char line[64];
	const char *cursor = line;

	if (procfs_read_thread(tid, "schedstat", line, sizeof line) <= 0)
		return false;
	text_take_number(&cursor, 10);
	cursor += *cursor == ' ';
	*ns = (int64_t)text_take_number(&cursor, 10);
	return true;
}

bool usage_read_switches(pid_t tid, uint64_t *sleeps, uint64_t *preemptions)
{
	if (procfs_read_thread(tid, "status", status, sizeof status) <= 0)
		return false;
	*sleeps = procfs_status_number(status, "voluntary_ctxt_switches", 10);
	*preemptions = procfs_status_number(status, "nonvoluntary_ctxt_switches", 10);
	return true;
}

uint64_t usage_read_peak_kib(void)
{
	procfs_read_thread(sys_tid(), "status", status, sizeof status);
	return procfs_status_number(status, "VmHWM", 10);
}

signal_mask usage_read_due_signals(pid_t tid)
{
	procfs_read_thread(tid, "status", status, sizeof status);
	return (procfs_status_number(status, "SigPnd", 16) |
		procfs_status_number(status, "ShdPnd", 16)) &
	       ~procfs_status_number(status, "SigBlk", 16);
}
