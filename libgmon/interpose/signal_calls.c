/* Every way that libc offers to set a signal's action, each in terms of the runtime's sigaction. */
#include "base/os/link.h"
#include "base/os/sys.h"
#include "libgmon/sigaction_shim.h"

sighandler_t bsd_signal(int number, sighandler_t handler) __THROW;

/* The signals that siginterrupt() has told to interrupt system calls. */
static _Atomic signal_mask interrupting;

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
	return sigaction_shim_change(number, action, previous);
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags, bool masks_itself)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = (int)flags }, previous;

	if (handler == SIG_ERR) {
		errno = EINVAL;
		return SIG_ERR;
	}
	if (masks_itself && sigaddset(&action.sa_mask, number) != 0)
		return SIG_ERR;
	return sigaction_shim_change(number, &action, &previous) == 0 ? previous.sa_handler
								      : SIG_ERR;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
	bool interrupts = number > 0 && number < NSIG && interrupting & mask_of(number);

	return set_handler(number, handler, interrupts ? 0 : SA_RESTART, true);
}

EXPORT __typeof__(signal) bsd_signal __attribute__((alias("signal")));
EXPORT sighandler_t ssignal(int number, sighandler_t handler) __attribute__((alias("signal")));

/* This is what signal() means in a program compiled as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
	return set_handler(number, handler, SA_RESETHAND | SA_NODEFER, false);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
	__attribute__((alias("__sysv_signal")));

EXPORT int siginterrupt(int number, int interrupts)
{
	struct sigaction action;

	if (sigaction_shim_change(number, NULL, &action) != 0)
		return -1;
	if (interrupts) {
		interrupting |= mask_of(number);
		action.sa_flags &= ~SA_RESTART;
	} else {
		interrupting &= ~mask_of(number);
		action.sa_flags |= SA_RESTART;
	}
	return sigaction_shim_change(number, &action, NULL);
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
	struct sigaction action = { .sa_handler = handler }, previous;
	bool holds = handler == SIG_HOLD;

	if (sigaction_shim_change(number, holds ? NULL : &action, &previous) != 0)
		return SIG_ERR;

	signal_mask only_this = mask_of(number), blocked = 0;

	SYS_FOR_PROGRAM(rt_sigprocmask, holds ? SIG_BLOCK : SIG_UNBLOCK, &only_this, &blocked,
			sizeof blocked);
	return blocked & only_this ? SIG_HOLD : previous.sa_handler;
}
