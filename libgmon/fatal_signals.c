#include "libgmon/fatal_signals.h"

#include <string.h>

#include "base/link.h"
#include "base/lock.h"
#include "base/process.h"
#include "libgmon/endings.h"
#include "libgmon/session.h"

enum { STANDARD_SIGNALS = 32 };

static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS };
static const int others[] = { SIGABRT, SIGTERM,	  SIGINT,  SIGHUP,  SIGQUIT,
			      SIGPIPE, SIGALRM,	  SIGUSR1, SIGUSR2, SIGXCPU,
			      SIGXFSZ, SIGVTALRM, SIGPROF, SIGIO,   SIGPWR };

static _Atomic signal_mask watched;

/* While one of the handlers below is installed: what the program believes is.  Under the lock. */
static struct sigaction believed[STANDARD_SIGNALS];
static void (*_Atomic programs_handler[STANDARD_SIGNALS])(int, siginfo_t *, void *);

static void watch(int signal);

/* The kernel spares the first process of a pid namespace every signal but its own faults. */
static bool is_spared(const siginfo_t *info)
{
	return sys_pid() == 1 && info->si_code <= 0;
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context)
{
	static const struct sigaction by_default = { .sa_handler = SIG_DFL };
	signal_mask only_this = ~mask_of(signal);

	if (is_spared(info))
		return;
	mask_set(MASK_ALL);
	endings_leave_profile(signal);

	/*
	 * Queue the same signal with the same details, to arrive on return from here.  A core dump
	 * then shows the place of the fault, and not this handler.
	 */
	link_libc()->sigaction(signal, &by_default, NULL);
	if (SYS(rt_tgsigqueueinfo, sys_pid(), sys_tid(), signal, info) < 0)
		SYS(tgkill, sys_pid(), sys_tid(), signal);
	memcpy(&((ucontext_t *)context)->uc_sigmask, &only_this, sizeof only_this);
}

/* Stands in for a handler of the program's that the kernel or abort() resets without a word. */
static void on_handled_signal(int signal, siginfo_t *info, void *context)
{
	void (*handler)(int, siginfo_t *, void *) = programs_handler[signal];
	bool may_be_abort =
		signal == SIGABRT && info->si_code == SI_TKILL && info->si_pid == sys_pid();

	if (process_is_profiled()) {
		signal_mask previous = lock_enter();

		watch(signal);
		lock_leave(previous);
	}
	handler(signal, info, context);
	if (may_be_abort)
		session_write((struct occasion){ .ending = ENDING_SIGNAL, .signal = SIGABRT });
}

static bool is_ours(const struct sigaction *action)
{
	return action->sa_sigaction == on_fatal_signal || action->sa_sigaction == on_handled_signal;
}

/* Put a handler in front of SIGNAL's present action, if that needs one.  Needs the lock. */
static void watch(int signal)
{
	struct sigaction action = { 0 };

	if (link_libc()->sigaction(signal, NULL, &action) != 0 || is_ours(&action) ||
	    action.sa_handler == SIG_IGN)
		return;
	believed[signal] = action;
	if (action.sa_handler == SIG_DFL) {
		action.sa_sigaction = on_fatal_signal;
		action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
		sigfillset(&action.sa_mask);
	} else if (action.sa_flags & SA_RESETHAND || signal == SIGABRT) {
		programs_handler[signal] = action.sa_sigaction;
		action.sa_sigaction = on_handled_signal;
		action.sa_flags |= SA_SIGINFO;
	} else {
		return;
	}
	link_libc()->sigaction(signal, &action, NULL);
}

static void watch_all(const int *signals, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		watched |= mask_of(signals[i]);
		watch(signals[i]);
	}
}

void fatal_signals_take_over(void)
{
	link_libc();

	signal_mask previous = lock_enter();

	watch_all(faults, COUNT_OF(faults));
	/* A handler would let them interrupt a process that they cannot otherwise reach. */
	if (process.pid != 1)
		watch_all(others, COUNT_OF(others));
	lock_leave(previous);
}

int fatal_signals_action(int signal, const struct sigaction *action, struct sigaction *previous)
{
	if (signal <= 0 || signal >= STANDARD_SIGNALS || !(watched & mask_of(signal)))
		return link_libc()->sigaction(signal, action, previous);

	/* The child of a vfork() has actions of its own, and must leave its parent's notes alone.
	 */
	bool is_profiled = process_is_profiled();
	signal_mask mask = is_profiled ? lock_enter() : 0;
	int result = link_libc()->sigaction(signal, action, previous);

	if (result == 0 && previous && is_ours(previous))
		*previous = believed[signal];
	if (is_profiled) {
		if (result == 0 && action)
			watch(signal);
		lock_leave(mask);
	}
	return result;
}
