#include "base/process/usage.h"

#include <string.h>
#include <sys/prctl.h>

#include "base/os/clock.h"
#include "base/process/procfs.h"
#include "base/util/text.h"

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

static uint64_t number_after(const char *text, const char *heading)
{
	size_t length = strlen(heading);

	for (const char *cursor = text; *cursor; cursor++) {
		if (*cursor == '\n' && strncmp(cursor + 1, heading, length) == 0) {
			cursor += 1 + length;
			return text_take_number(&cursor, 10);
		}
	}
	return 0;
}

bool usage_read_switches(pid_t tid, uint64_t *sleeps, uint64_t *preemptions)
{
	static char status[16384];

	if (procfs_read_thread(tid, "status", status, sizeof status) <= 0)
		return false;
	*sleeps = number_after(status, "voluntary_ctxt_switches:\t");
	*preemptions = number_after(status, "nonvoluntary_ctxt_switches:\t");
	return true;
}
