#include "libgmon/sigaction_shim.h"

#include "base/os/link.h"
#include "base/process/lock.h"
#include "base/process/process.h"

enum { SIGNAL_COUNT = 65 };

#define OTHER_FATAL                                                                                \
	(BIT(SIGALRM) | BIT(SIGVTALRM) | BIT(SIGPROF) | BIT(SIGUSR1) | BIT(SIGUSR2) |              \
	 BIT(SIGABRT) | BIT(SIGTERM) | BIT(SIGINT) | BIT(SIGHUP) | BIT(SIGQUIT) | BIT(SIGPIPE) |   \
	 BIT(SIGXCPU) | BIT(SIGXFSZ) | BIT(SIGTRAP) | BIT(SIGSYS) | BIT(SIGIO) | BIT(SIGPWR))

/* These come from the thread's own instructions, and their handlers often walk the stack. */
#define SYNCHRONOUS (FAULTS | BIT(SIGTRAP) | BIT(SIGSYS))

THREAD_LOCAL volatile unsigned sigaction_shim_handlers_run;

static const struct signal_watcher *_Atomic watcher;
static _Atomic signal_mask fatal;

/* While one of the handlers below is installed: what the program believes is.  Under the lock. */
static struct sigaction believed[SIGNAL_COUNT];
static void (*_Atomic programs_handler[SIGNAL_COUNT])(int, siginfo_t *, void *);

static void watch(int signal);

/*
 * libc's sigaction(), for a call that the program has not asked for: its filter may forbid it, and
 * its errno must not show that libc refused a reserved signal.
 */
static bool own_sigaction(int signal, const struct sigaction *action, struct sigaction *previous)
{
	int saved_errno = errno;
	bool worked = sys_action_allows(SYS_ACTION(rt_sigaction, signal, action, previous,
						   sizeof(signal_mask))) &&
		      link_libc()->sigaction(signal, action, previous) == 0;

	errno = saved_errno;
	return worked;
}

/* The kernel has reset the handler, keeping its flags: one of which is the runtime's. */
static void watch_after_reset(int signal)
{
	signal_mask previous = lock_enter();
	int had_info = believed[signal].sa_flags & SA_SIGINFO;

	watch(signal);
	if (believed[signal].sa_handler == SIG_DFL)
		believed[signal].sa_flags &= ~SA_SIGINFO | had_info;
	lock_leave(previous);
}

/* Stands in for a handler of the program's. */
static void on_handled_signal(int signal, siginfo_t *info, void *context)
{
	void (*handler)(int, siginfo_t *, void *) = programs_handler[signal];
	bool may_be_abort =
		signal == SIGABRT && info->si_code == SI_TKILL && info->si_pid == sys_pid();
	uintptr_t thread = cpu_thread_pointer();

	sigaction_shim_handlers_run++;
	if (believed[signal].sa_flags & SA_RESETHAND && process_is_profiled())
		watch_after_reset(signal);
	handler(signal, info, context);
	/* A coroutine may return from here on another thread, which must keep its own signal stack.
	 */
	if (cpu_thread_pointer() != thread)
		SYS(sigaltstack, NULL, &((ucontext_t *)context)->uc_stack);
	/* abort() goes on to reset the action, unseen, and to raise the signal again. */
	if (may_be_abort)
		watcher->on_abort();
}

static bool is_ours(const struct sigaction *action)
{
	return action->sa_sigaction == watcher->on_fatal ||
	       action->sa_sigaction == on_handled_signal;
}

/* Put a handler in front of SIGNAL's present action, if that needs one.  Needs the lock. */
static void watch(int signal)
{
	struct sigaction action = { 0 };

	if (!own_sigaction(signal, NULL, &action) || is_ours(&action) ||
	    action.sa_handler == SIG_IGN ||
	    (action.sa_handler == SIG_DFL && !(fatal & mask_of(signal))))
		return;
	believed[signal] = action;
	if (action.sa_handler == SIG_DFL) {
		action.sa_sigaction = watcher->on_fatal;
		action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
		sigfillset(&action.sa_mask);
	} else if ((action.sa_flags & SA_RESETHAND && fatal & mask_of(signal)) ||
		   !(mask_of(signal) & SYNCHRONOUS)) {
		programs_handler[signal] = action.sa_sigaction;
		action.sa_sigaction = on_handled_signal;
		action.sa_flags |= SA_SIGINFO;
	} else {
		return;
	}
	own_sigaction(signal, &action, NULL);
}

static void watch_fatal(void)
{
	/* A handler would let the others interrupt a process that they cannot otherwise reach. */
	signal_mask before = fatal, now = process.pid == 1 ? FAULTS : FAULTS | OTHER_FATAL;

	fatal = now;
	for (int signal = 1; signal < FIRST_REAL_TIME; signal++) {
		struct sigaction action = { 0 };

		if (now & ~before & mask_of(signal))
			watch(signal);
		else if (before & ~now & mask_of(signal) && own_sigaction(signal, NULL, &action) &&
			 action.sa_sigaction == watcher->on_fatal)
			own_sigaction(signal, &believed[signal], NULL);
	}
}

void sigaction_shim_take_over(const struct signal_watcher *given)
{
	link_libc();

	signal_mask previous = lock_enter();

	watcher = given;
	watch_fatal();
	lock_leave(previous);
}

void sigaction_shim_start_in_child(void)
{
	if (watcher)
		watch_fatal();
}

bool sigaction_shim_is_fatal(int signal)
{
	struct sigaction action = { 0 };

	return watcher && signal > 0 && signal < FIRST_REAL_TIME && fatal & mask_of(signal) &&
	       own_sigaction(signal, NULL, &action) && action.sa_sigaction == watcher->on_fatal;
}

static bool is_unseen_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN && !is_ours(action);
}

bool sigaction_shim_was_bypassed(int signal)
{
	struct sigaction action = { 0 };

	return own_sigaction(signal, NULL, &action) && is_unseen_handler(&action);
}

bool sigaction_shim_sees_every_handler(void)
{
	for (int signal = 1; watcher && signal < SIGNAL_COUNT; signal++)
		if (!(mask_of(signal) & SYNCHRONOUS) && sigaction_shim_was_bypassed(signal))
			return false;
	return watcher;
}

int sigaction_shim_change(int signal, const struct sigaction *action, struct sigaction *previous)
{
	if (signal <= 0 || signal >= SIGNAL_COUNT || !watcher)
		return link_libc()->sigaction(signal, action, previous);

	/* A vfork() child has actions of its own, and must leave its parent's notes alone. */
	bool is_profiled = process_is_profiled();
	signal_mask mask = is_profiled ? lock_enter() : 0;

	if (is_profiled && watcher->is_dying_of(signal))
		action = NULL;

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
