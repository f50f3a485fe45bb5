/* Standing between a program and whoever started it, without being noticed by either. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/run/run.h"
#include "tool/util/say.h"

/* As a shell reports it. */
enum { STATUS_CANNOT_EXECUTE = 126 };

/* Job control is left to stop and continue this process along with the program. */
static sigset_t passed_signals(void)
{
	static const int left_alone[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT };
	sigset_t signals;

	sigfillset(&signals);
	for (size_t i = 0; i < sizeof left_alone / sizeof *left_alone; i++)
		sigdelset(&signals, left_alone[i]);
	return signals;
}

static bool needs_passing_on(const siginfo_t *info, pid_t child)
{
	/* The terminal signals the whole group, except that a hang-up goes to the leader alone. */
	if (info->si_code == SI_KERNEL)
		return info->si_signo == SIGALRM ||
		       (info->si_signo == SIGHUP && getsid(0) == getpid());
	return info->si_signo != SIGCHLD && info->si_pid != child;
}

int run_child(const char *path, char **arguments, pid_t *child)
{
	sigset_t signals = passed_signals(), original;
	int status = 0;

	sigprocmask(SIG_BLOCK, &signals, &original);

	/* If it is ignored, there is no status to wait for. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);

	if ((*child = fork()) < 0)
		fail("cannot run %s: %s", arguments[0], strerror(errno));
	if (*child == 0) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &original, NULL);
		execvp(path, arguments);
		say("cannot run %s: %s", arguments[0], strerror(errno));
		_exit(STATUS_CANNOT_EXECUTE);
	}
	/* So that a pipe's other end sees the program close it. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	for (siginfo_t info; waitpid(*child, &status, WNOHANG) == 0;)
		if (sigwaitinfo(&signals, &info) > 0 && needs_passing_on(&info, *child))
			kill(*child, info.si_signo);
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
