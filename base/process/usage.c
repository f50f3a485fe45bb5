#include "base/process/usage.h"

#include <string.h>
#include <sys/prctl.h>

#include "base/os/clock.h"
#include "base/process/procfs.h"
#include "base/util/text.h"

/* The lock guards it. */
static char status[16384];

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

signal_mask usage_read_due_signals(pid_t tid)
{
	procfs_read_thread(tid, "status", status, sizeof status);
	return (procfs_status_number(status, "SigPnd", 16) |
		procfs_status_number(status, "ShdPnd", 16)) &
	       ~procfs_status_number(status, "SigBlk", 16);
}
