#include "libgmon/fatal_signal.h"

#include <string.h>

#include "base/os/link.h"
#include "base/process/process.h"
#include "libgmon/exit_paths.h"
#include "libgmon/session.h"
#include "libgmon/sigaction_shim.h"

static _Atomic signal_mask dying_of;

/* The kernel spares the first process of a pid namespace every signal but its own faults. */
static bool is_spared(const siginfo_t *info)
{
	return sys_pid() == 1 && (info->si_code <= 0 || !(FAULTS & mask_of(info->si_signo)));
}

/* qemu-user takes a queued fault for a crash of its own.  Unlike Linux, it accepts any advice. */
static bool is_emulated(void)
{
	return SYS(madvise, 0, 0, -1) == 0;
}

static void on_fatal(int signal, siginfo_t *info, void *context)
{
	static const struct sigaction by_default = { .sa_handler = SIG_DFL };
	signal_mask only_this = ~mask_of(signal);

	if (is_spared(info))
		return;
	mask_set(MASK_ALL);
	if (process_is_profiled())
		dying_of |= mask_of(signal);
	exit_paths_leave_profile(signal);

	/*
	 * Queue the same signal with the same details, to arrive on return from here.  A core dump
	 * then shows the place of the fault, and not this handler.
	 */
	link_libc()->sigaction(signal, &by_default, NULL);
	if (is_emulated() || SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), signal, info) < 0)
		SYS(tgkill, sys_pid(), sys_tid(), signal);
	memcpy(&((ucontext_t *)context)->uc_sigmask, &only_this, sizeof only_this);
}

static bool is_dying_of(int signal)
{
	return dying_of & mask_of(signal);
}

static void on_abort(void)
{
	session_write((struct occasion){ .ending = ENDING_SIGNAL, .signal = SIGABRT });
}

void fatal_signal_take_over(void)
{
	static const struct signal_watcher watcher = { on_fatal, on_abort, is_dying_of };

	sigaction_shim_take_over(&watcher);
}

void fatal_signal_start_in_child(void)
{
	dying_of = 0;
	sigaction_shim_start_in_child();
}

/*
 * A fatal signal to one's own process used to end it before kill() returned.  Now another thread
 * may be handling it, and the caller must not run on and exit with some other status meanwhile.
 */
EXPORT int kill(pid_t target, int signal)
{
	struct sigaction action = { 0 };
	signal_mask blocked = 0;
	long result = SYS(kill, target, signal);

	if (result == 0 && signal > 0 && signal < FIRST_REAL_TIME && process_is_profiled() &&
	    process.pid != 1 &&
	    (target == process.pid || target == 0 || target == -SYS(getpgid, 0)) &&
	    SYS(rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked) == 0 &&
	    !(blocked & mask_of(signal)) && link_libc()->sigaction(signal, NULL, &action) == 0 &&
	    action.sa_sigaction == on_fatal)
		exit_paths_wait_for_death();
	return sys_to_errno(result);
}
