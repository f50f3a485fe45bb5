/*
 * Endings in which the status is that of the last thread, or that two threads race for.  With the
 * operand 1, a thread has come and gone first, so that the sampler exists.
 */
#include "filters.h"
#include "subject.h"

COUNTED void *nothing(void *unused)
{
	return unused;
}

INLINED void prepare(void)
{
	if (number(0))
		in_threads(1, nothing);
	call_leaf(10);
	work(10);
}

/* Past libc, where no wrapper sees it. */
INLINED void exit_by_instruction(long status)
{
#ifdef __x86_64__
	__asm__ volatile("syscall" ::"a"((long)SYS_exit), "D"(status) : "rcx", "r11");
#else
	register long call __asm__("x8") = SYS_exit, first __asm__("x0") = status;

	__asm__ volatile("svc 0" ::"r"(call), "r"(first));
#endif
}

static void raw_exit(void)
{
	prepare();
	syscall(SYS_exit, 7);
}

static void unseen_exit(void)
{
	prepare();
	exit_by_instruction(7);
}

COUNTED void *outlive_main(void *main_thread)
{
	pthread_join(*(pthread_t *)main_thread, NULL);
	work(10);
	exit_by_instruction(7);
	return NULL;
}

static void second_thread_is_last(void)
{
	static pthread_t main_thread;

	prepare();
	main_thread = pthread_self();
	start_thread(outlive_main, &main_thread);
	syscall(SYS_exit, 7);
}

static void killed_by_filter(void)
{
	prepare();
	FILTER(SECCOMP_RET_KILL_THREAD, SECCOMP_RET_ALLOW, SYS_getppid);
	work(10);
	getppid();
}

INLINED void enter_strict_mode(void)
{
	prepare();
	/* The kernel refuses it to a process that has a filter. */
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT, 0, 0, 0) != 0)
		_exit(CANNOT_RUN);
	idle_loop(30000000);
	REQUIRE(write(STDOUT_FILENO, "still here\n", 11) == 11);
}

static void killed_by_strict_mode(void)
{
	enter_strict_mode();
	getppid();
}

static void obeys_strict_mode(void)
{
	enter_strict_mode();
	syscall(SYS_exit, 7);
}

COUNTED void *terminate_then_exit(void *by_group)
{
	if (by_group)
		killpg(getpgrp(), SIGTERM);
	else
		sigqueue(getpid(), SIGTERM, (union sigval){ 0 });
	_exit(1);
}

INLINED void race(void *by_group)
{
	REQUIRE(setpgid(0, 0) == 0);
	prepare();
	pthread_join(start_thread(terminate_then_exit, by_group), NULL);
}

static void killpg_then_exit(void)
{
	race("");
}

static void sigqueue_then_exit(void)
{
	race(NULL);
}

MAIN_WITH_MODES(MODE(raw_exit), MODE(unseen_exit), MODE(second_thread_is_last),
		MODE(killed_by_filter), MODE(killed_by_strict_mode), MODE(obeys_strict_mode),
		MODE(killpg_then_exit), MODE(sigqueue_then_exit))
