/*
 * The system calls that the runtime must know of, whether the program makes them by name or through
 * syscall().  One that is made by an instruction of the program's own is not seen.
 */
#include <sched.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/os/link.h"
#include "base/os/quick_clock.h"
#include "base/process/lock.h"
#include "base/process/process.h"
#include "libgmon/exit_paths.h"
#include "libgmon/fatal_signal.h"
#include "libgmon/handler_stack.h"
#include "libgmon/interpose/memory_lock.h"
#include "libgmon/interpose/sandbox.h"
#include "libgmon/session.h"
#include "libgmon/sigaction_shim.h"
#include "libgmon/thread_life.h"
#include "profil/handler.h"
#include "profil/sample/timer_source.h"

typedef long call_maker(const struct system_call *call);

static long end_thread(const struct system_call *call)
{
	if (thread_life_end_abruptly())
		session_write((struct occasion){ .ending = ENDING_EXIT });
	return plain_call_make(call);
}

static long end_process(const struct system_call *call)
{
	exit_paths_exit_group((int)call->arguments[0]);
}

static long send_signal(const struct system_call *call)
{
	long result = plain_call_make(call);

	if (result == 0)
		fatal_signal_after_sending((pid_t)call->arguments[0], (int)call->arguments[1]);
	return result;
}

static long change_action(const struct system_call *call)
{
	return sigaction_shim_change_raw((int)call->arguments[0], (const void *)call->arguments[1],
					 (void *)call->arguments[2], (size_t)call->arguments[3]);
}

static long change_signal_stack(const struct system_call *call)
{
	return handler_stack_change((const stack_t *)call->arguments[0],
				    (stack_t *)call->arguments[1]);
}

static long change_namespaces(const struct system_call *call)
{
	/* The kernel refuses some to a process with threads; the rest move only the caller. */
	const int unshared =
		CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM | CLONE_NEWNS | CLONE_FS;
	const int joined = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME;
	int kinds = (int)call->arguments[call->number == SYS_setns];
	bool must_be_alone =
		call->number == SYS_setns ? !kinds || kinds & joined : kinds & unshared;
	bool was_stopped = must_be_alone && process_is_profiled() && sampler_stop(INT64_MAX);
	long result = plain_call_make(call);

	if (was_stopped)
		thread_life_start_sampler();
	return result;
}

static long control_process(const struct system_call *call)
{
	int option = (int)call->arguments[0];

	if (option == PR_SET_SECCOMP)
		return sandbox_enter(call);
	if (option == PR_SET_TSC && call->arguments[1] == PR_TSC_SIGSEGV)
		quick_clock_give_up_counter();
	if (option == PR_SET_SYSCALL_USER_DISPATCH)
		return sandbox_dispatch_calls(call);
	/*
	 * A thread that keeps its capabilities soon differs from the sampler, and then glibc's
	 * setuid() aborts.  Where that has no wrapper, the sampler leaves at the first sign.
	 */
	if (!link_has_every_wrapper && (option == PR_SET_KEEPCAPS || option == PR_SET_SECUREBITS) &&
	    process_is_profiled())
		sampler_stop_for_good(-EPERM);
	return plain_call_make(call);
}

static long enter_ring(const struct system_call *call)
{
	static THREAD_LOCAL bool has_entered;

	if (!has_entered && threads_self()) {
		signal_mask previous = lock_enter();

		has_entered = true;
		timer_source_avoid_kernel(thread_self);
		lock_leave(previous);
	}
	return plain_call_make(call);
}

static long replace_program(const struct system_call *call)
{
	exit_paths_before_exec();

	long result = plain_call_make(call);

	exit_paths_after_failed_exec();
	return result;
}

static long make_undisturbed(const struct system_call *call)
{
	handler_hold_signal();

	long result = plain_call_make(call);

	handler_release_signal();
	return result;
}

static call_maker *const makers[] = {
	[SYS_exit] = end_thread,
	[SYS_exit_group] = end_process,
	[SYS_kill] = send_signal,
	[SYS_rt_sigqueueinfo] = send_signal,
	[SYS_rt_sigaction] = change_action,
	[SYS_sigaltstack] = change_signal_stack,
	[SYS_unshare] = change_namespaces,
	[SYS_setns] = change_namespaces,
	[SYS_prctl] = control_process,
	[SYS_seccomp] = sandbox_enter,
	[SYS_mlockall] = memory_lock_all,
	[SYS_io_uring_enter] = enter_ring,
	[SYS_execve] = replace_program,
	[SYS_execveat] = replace_program,
	[SYS_bpf] = make_undisturbed,
};

__attribute__((noinline)) static int make(long number, long a, long b, long c, long d, long e,
					  long f)
{
	return sys_to_errno(makers[number](&(struct system_call){ number, { a, b, c, d, e, f } }));
}

#define MAKE(name, ...) SYS_PADDED(make, SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* On both CPUs, words are passed to a variadic function just as they are to any other. */
long wrapped_syscall(long number, long a, long b, long c, long d, long e, ...) __asm__("syscall");
int wrapped_prctl(int option, long a, long b, long c, long d) __asm__("prctl");

/* The last may be on the stack.  Named, it may be written back over a variable of the caller's. */
EXPORT long wrapped_syscall(long number, long a, long b, long c, long d, long e, ...)
{
	va_list rest;

	va_start(rest, e);

	long f = va_arg(rest, long);

	va_end(rest);
	if ((size_t)number < COUNT_OF(makers) && makers[number])
		return make(number, a, b, c, d, e, f);
	return PLAIN_SYSCALL(number, a, b, c, d, e, f);
}

EXPORT int wrapped_prctl(int option, long a, long b, long c, long d)
{
	return MAKE(prctl, option, a, b, c, d);
}

EXPORT int kill(pid_t target, int signal)
{
	return MAKE(kill, target, signal);
}

EXPORT int killpg(pid_t group, int signal)
{
	return group < 0 ? sys_to_errno(-EINVAL) : MAKE(kill, -group, signal);
}

EXPORT int sigqueue(pid_t target, int signal, const union sigval value)
{
	siginfo_t info = { .si_signo = signal, .si_code = SI_QUEUE };

	info.si_pid = (pid_t)SYS_FOR_PROGRAM(getpid, 0);
	info.si_uid = (uid_t)SYS_FOR_PROGRAM(getuid, 0);
	info.si_value = value;
	return MAKE(rt_sigqueueinfo, target, signal, &info);
}

EXPORT int sigaltstack(const stack_t *wanted, stack_t *previous)
{
	return sys_to_errno(handler_stack_change(wanted, previous));
}

EXPORT int unshare(int flags)
{
	return MAKE(unshare, flags);
}

EXPORT int setns(int fd, int kinds)
{
	return MAKE(setns, fd, kinds);
}

EXPORT int mlockall(int flags)
{
	return MAKE(mlockall, flags);
}
