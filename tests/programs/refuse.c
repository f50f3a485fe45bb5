/* refuse perf|timers|threads COMMAND...: runs it with those refused, as a container might. */
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "subject.h"

/* With no arguments, says whether this machine allows perf events at all. */
static bool has_perf(void)
{
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof event,
					 .exclude_kernel = 1 };

	return syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) >= 0;
}

int main(int count, char **arguments)
{
	if (count < 3)
		return !has_perf();

	bool is_perf = strcmp(arguments[1], "perf") == 0,
	     is_timers = strcmp(arguments[1], "timers") == 0;
	unsigned call = is_perf ? SYS_perf_event_open : is_timers ? SYS_timer_create : SYS_clone3;
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (is_perf ? EPERM : EAGAIN)),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		      &(struct sock_fprog){ COUNT_OF(steps), steps }) == 0);
	execvp(arguments[2], arguments + 2);
	return 127;
}
