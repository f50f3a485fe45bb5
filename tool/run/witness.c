#include "tool/run/witness.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tool/run/proc.h"
#include "tool/util/say.h"

/* Without "gmon" in it, or pkill would signal both, which looks like a signal to the group. */
#define NAME "signal-witness"

enum { PAUSE_MS = 100 };

static pid_t witness;
static int channel;

static struct shared {
	atomic_bool runner_follows_program, program_follows_runner; /* in being stopped */
} * shared;

/* Take one SIGNAL if it is pending. */
static bool take(int signal, siginfo_t *info)
{
	sigset_t only;

	/*
	 * The kernel signals a group's members one by one, with its task list locked for reading.
	 * setpgid() locks that for writing, so when it returns all of them have the signal or none.
	 */
	setpgid(0, getpgrp());
	sigemptyset(&only);
	sigaddset(&only, signal);
	return sigtimedwait(&only, info, &(struct timespec){ 0 }) == signal;
}

static void rename_self(char **words)
{
	char **last = words;

	while (last[1])
		last++;

	size_t size = (size_t)(strchr(*last, '\0') - program_invocation_name);

	memset(program_invocation_name, 0, size);
	snprintf(program_invocation_name, size, NAME);
	prctl(PR_SET_NAME, NAME);
}

static void close_all_but_channel(void)
{
	number_list fds = { 0 };

	proc_descriptors(getpid(), &fds);
	EACH(fd, fds)
		if (*fd != channel)
			close(*fd);
	free(fds.items);
}

/* A group does not stop or continue all at once, so the two must differ for two looks in a row. */
static void keep_in_step(pid_t runner, pid_t program)
{
	static bool differed;
	bool differ = proc_stat(runner).state == 'T' && proc_stat(program).state != 'T';

	if (differ && differed && shared->runner_follows_program) {
		proc_signal(runner, SIGCONT);
	} else if (differ && differed) {
		shared->program_follows_runner = true;
		proc_signal(program, SIGSTOP);
	}
	differed = differ;
}

static _Noreturn void serve(pid_t runner, pid_t program)
{
	uint64_t birth = proc_stat(program).birth;
	siginfo_t asked, own;

	for (;;) {
		if (poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, PAUSE_MS) <= 0) {
			keep_in_step(runner, program);
			continue;
		}
		if (recv(channel, &asked, sizeof asked, 0) != sizeof asked)
			break;

		/* Real-time signals queue up, so for those it is the number that must agree. */
		bool heard = take(asked.si_signo, &own) &&
			     (asked.si_signo >= SIGRTMIN ||
			      (own.si_code == asked.si_code && own.si_pid == asked.si_pid));

		send(channel, &heard, sizeof heard, MSG_NOSIGNAL);
	}
	/* The kernel does this sooner, unless the program has changed its user or group. */
	if (proc_stat(program).birth == birth)
		proc_signal(program, SIGKILL);
	_exit(0);
}

pid_t witness_start(pid_t program, char **words)
{
	pid_t runner = getpid();
	int ends[2];

	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (shared == MAP_FAILED ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
	    (witness = fork()) < 0) {
		proc_signal(program, SIGKILL);
		fail("cannot run %s: %s", words[0], strerror(errno));
	}
	channel = ends[witness == 0];
	close(ends[witness != 0]);
	if (witness == 0) {
		close_all_but_channel();
		rename_self(words);
		serve(runner, program);
	}
	return witness;
}

static bool ask(const siginfo_t *info)
{
	bool heard = false;

	if (send(channel, info, sizeof *info, MSG_NOSIGNAL) == sizeof *info) {
		/* It stays stopped if the group was stopped and only this process continued. */
		while (poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, PAUSE_MS) <= 0)
			if (proc_stat(witness).state == 'T')
				proc_signal(witness, SIGCONT);
		recv(channel, &heard, sizeof heard, 0);
	}
	/* If it has been killed, at least the terminal's keys are known to go to the group. */
	return heard || (info->si_code == SI_KERNEL &&
			 (info->si_signo == SIGINT || info->si_signo == SIGQUIT));
}

bool witness_heard(const siginfo_t *info)
{
	bool heard = ask(info);
	siginfo_t again;

	/* Two of a standard signal may have become one for the witness and stayed two here. */
	while (heard && info->si_signo < SIGRTMIN && take(info->si_signo, &again))
		ask(&again);
	return heard;
}

bool witness_has_stopped_program(void)
{
	return atomic_exchange(&shared->program_follows_runner, false);
}

void witness_stop_like_program(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	shared->runner_follows_program = true;
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	sigprocmask(SIG_BLOCK, &only, NULL);
	shared->runner_follows_program = false;
}

void witness_end(void)
{
	siginfo_t info;

	/* If it has been waited for already, its pid may be another's. */
	if (waitid(P_PID, (id_t)witness, &info, WEXITED | WNOHANG | WNOWAIT) == 0) {
		proc_signal(witness, SIGKILL);
		waitpid(witness, NULL, 0);
	}
	close(channel);
}
