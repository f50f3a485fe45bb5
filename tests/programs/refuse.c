/* refuse perf|timers|patches|threads COMMAND...: runs it with those refused, as a container might.
 */
#include <linux/perf_event.h>

#include "filters.h"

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
	     is_timers = strcmp(arguments[1], "timers") == 0,
	     is_patches = strcmp(arguments[1], "patches") == 0;
	unsigned call = is_perf	     ? SYS_perf_event_open
			: is_timers  ? SYS_timer_create
			: is_patches ? SYS_pwrite64
				     : SYS_clone3;

	FILTER(SECCOMP_RET_ERRNO | (is_perf || is_patches ? EPERM : EAGAIN), SECCOMP_RET_ALLOW,
	       call);
	execvp(arguments[2], arguments + 2);
	return 127;
}
