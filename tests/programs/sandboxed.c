/* Programs under seccomp filters that kill. */
#include "filters.h"

#define KILL SECCOMP_RET_KILL_PROCESS

COUNTED void *share(void *unused)
{
	call_leaf(50);
	work(60);
	return unused;
}

static void serve(void)
{
	in_threads(2, share);
	puts("served");
}

/* As systemd's SystemCallFilter=~@resources @debug has it, and a few more that are rarely listed.
 */
INLINED void forbid_unusual_calls(void)
{
	FILTER(KILL, SECCOMP_RET_ALLOW, SYS_sched_setscheduler, SYS_sched_setattr,
	       SYS_sched_setparam, SYS_sched_setaffinity, SYS_setpriority, SYS_setrlimit,
	       SYS_perf_event_open, SYS_ptrace, SYS_process_vm_readv, SYS_get_robust_list,
	       SYS_close_range, SYS_unshare, SYS_mincore);
}

static void start_service(void)
{
	forbid_unusual_calls();
	execv(operands[0], operands);
}

static void own_filter(void)
{
	forbid_unusual_calls();
	serve();
}

/* As a decoder or a parser does before it looks at its input. */
static void only_computes(void)
{
	call_leaf(100);
	work(120);
	FILTER(SECCOMP_RET_ALLOW, KILL, SYS_write, SYS_exit_group);
	call_leaf(100);
	idle_loop(30000000);
	REQUIRE(write(STDOUT_FILENO, "computed\n", 9) == 9);
	_exit(3);
}

MAIN_WITH_MODES(MODE(serve), MODE(start_service), MODE(own_filter), MODE(only_computes))
