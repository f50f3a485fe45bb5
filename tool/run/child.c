/*
 * Standing between a program and whoever started it, without being noticed by either.  Only its
 * parent can learn a program's CPU time, and hold back the shell until the profile is saved.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/run/descriptors.h"
#include "tool/run/directory.h"
#include "tool/run/keeper.h"
#include "tool/run/proc.h"
#include "tool/run/run.h"
#include "tool/run/series.h"
#include "tool/run/tree.h"
#include "tool/run/witness.h"
#include "tool/util/say.h"

/* As a shell reports it. */
enum { STATUS_CANNOT_EXECUTE = 126 };

static pid_t parent, child, witness;

/* systemd names the process that its sockets and its watchdog are meant for. */
static void take_over_variables(pid_t runner)
{
	static const char *const names[] = { "LISTEN_PID", "WATCHDOG_PID" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *value = getenv(names[i]);
		/* An old glibc's getpid() still has the parent's after a raw clone. */
		char *own = format_string("%ld", syscall(SYS_getpid));

		if (value && strtol(value, NULL, 10) == runner)
			setenv(names[i], own, 1);
		free(own);
	}
}

static void start(const char *path, char **arguments)
{
	sigset_t all, original;
	pid_t runner = getpid();
	int gate[2];
	char nothing;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &original);

	/* If it is ignored, there is no status to wait for. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

	parent = getppid();
	tree_start();
	if (pipe2(gate, O_CLOEXEC) != 0 || (child = descriptors_fork()) < 0)
		fail("cannot run %s: %s", arguments[0], strerror(errno));
	if (child == 0) {
		/* The program must not signal its group before the witness is there. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		/* From a new namespace of pids, the parent is 0. */
		if ((getppid() != runner && getppid() != 0) || read(gate[0], &nothing, 1) != 1)
			_exit(STATUS_FAILED);
		take_over_variables(runner);
		if (getenv(SERIES_SHELL_VARIABLE))
			unsetenv("GMON_COUNT");
		unsetenv(SERIES_SHELL_VARIABLE);
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &original, NULL);
		execvp(path, arguments);
		say("cannot run %s: %s", arguments[0],
		    errno == ENOENT ? "its interpreter, in its #! line or ELF header, is missing"
				    : strerror(errno));
		_exit(STATUS_CANNOT_EXECUTE);
	}
	close(gate[0]);
	directory_lock_again();
	descriptors_close_inherited();
	witness = witness_start(child, arguments);
	tree_set_command(child, path, witness);
	if (write(gate[1], "", 1) != 1)
		proc_signal(child, SIGKILL);
	close(gate[1]);
}

/* Returns false only if it is certain that the program no longer has the open file OURS. */
static bool may_still_have(const struct stat *ours)
{
	number_list fds = { 0 };
	struct stat its;
	bool has = false;

	PUSH(fds, STDERR_FILENO);
	for (size_t i = 0; i < fds.count && !has; i++) {
		char *path = format_string("/proc/%d/fd/%d", child, fds.items[i]);

		has = stat(path, &its) == 0 && its.st_dev == ours->st_dev &&
		      its.st_ino == ours->st_ino;
		if (i == 0 && !has)
			has = !proc_descriptors(child, &fds) || proc_stat(child).state == 'Z';
		free(path);
	}
	free(fds.items);
	return has;
}

/*
 * Standard error is kept for the closing lines, but a reader may be waiting for its end.  A shell
 * moves its descriptors about, so the program must lack it for two looks in a row.
 */
static void follow_standard_error(void)
{
	static bool lacked;
	struct stat ours;
	bool lacks = fcntl(STDERR_FILENO, F_GETFD) == 0 && fstat(STDERR_FILENO, &ours) == 0 &&
		     (S_ISFIFO(ours.st_mode) || S_ISSOCK(ours.st_mode)) && !may_still_have(&ours);
	int null = lacks && lacked ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;

	if (null >= 0) {
		dup2(null, STDERR_FILENO);
		close(null);
	}
	lacked = lacks;
}

/* In this process's place the program would lead the group, and making its own would be no move. */
static bool has_left_our_group(void)
{
	return getpgrp() == getpid() && getpgid(child) == child;
}

static bool is_pending(int number)
{
	sigset_t pending;

	return sigpending(&pending) == 0 && sigismember(&pending, number);
}

static void pass_on(siginfo_t *info)
{
	int number = info->si_signo;
	bool is_sent = info->si_code <= 0;

	if ((number == SIGCHLD && !is_sent) || (is_sent && info->si_pid == witness))
		return;

	bool went_to_group = witness_heard(info);

	if (number == SIGCONT && witness_has_stopped_program())
		went_to_group = false;
	/* A later SIGCONT has cancelled it, for the witness too. */
	if ((number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) && is_pending(SIGCONT))
		return;
	if (went_to_group) {
		if (has_left_our_group())
			proc_signal(-child, number);
	} else if (is_sent && info->si_pid == child) {
		/* It was meant for the program's parent, and not for whoever has adopted this
		 * process. */
		if (getppid() == parent)
			proc_signal(parent, number);
	} else if (info->si_code == SI_QUEUE) {
		syscall(SYS_rt_sigqueueinfo, child, number, info);
	} else {
		proc_signal(child, number);
	}
}

/* A program that has left the group is stopped when it uses the terminal, so hand that over. */
static bool give_terminal(int stop_signal)
{
	int terminal = (stop_signal == SIGTTIN || stop_signal == SIGTTOU) && has_left_our_group()
			       ? open("/dev/tty", O_RDWR | O_CLOEXEC)
			       : -1;
	bool is_given = terminal >= 0 && tcgetpgrp(terminal) == getpgrp() &&
			tcsetpgrp(terminal, child) == 0 && proc_signal(-child, SIGCONT);

	if (terminal >= 0)
		close(terminal);
	return is_given;
}

/* Returns true, with *STATUS, if the program has ended. */
static bool attend_to_children(int *status)
{
	bool has_ended = false;
	siginfo_t info;

	while (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid) {
		int ending = tree_reap(info.si_pid);

		if (info.si_pid == child) {
			has_ended = true;
			*status = ending;
		}
	}
	if (!has_ended && waitid(P_PID, (id_t)child, &info, WSTOPPED | WNOHANG) == 0 &&
	    info.si_pid && !give_terminal(info.si_status))
		witness_stop_like_program(info.si_status);
	return has_ended;
}

int run_child(const char *path, char **arguments, const char *directory)
{
	const int64_t second = 1000000000, longest_wait = second / 10;
	sigset_t all;
	siginfo_t info;
	int status = 0;

	start(path, arguments);
	keeper_start(directory);
	sigfillset(&all);
	do {
		int64_t until_look = tree_look();
		struct timespec wait = { 0, until_look < longest_wait ? until_look : longest_wait };
		bool was_quiet = true;

		/* All signals come first: a SIGCONT among them makes the program's stop old news.
		 */
		for (int got; (got = sigtimedwait(&all, &info, &wait)) > 0 || errno == EINTR;) {
			if (got > 0)
				pass_on(&info);
			wait.tv_nsec = 0;
			was_quiet = false;
		}
		if (was_quiet)
			follow_standard_error();
	} while (!attend_to_children(&status));
	witness_end();
	tree_stop();
	keeper_stop();
	return status;
}

void run_end_like(int status)
{
	if (WIFSIGNALED(status)) {
		sigset_t only_that;

		/* This process's core would replace the program's. */
		prctl(PR_SET_DUMPABLE, 0);
		signal(WTERMSIG(status), SIG_DFL);
		sigemptyset(&only_that);
		sigaddset(&only_that, WTERMSIG(status));
		raise(WTERMSIG(status));
		sigprocmask(SIG_UNBLOCK, &only_that, NULL);
	}
	_exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}
