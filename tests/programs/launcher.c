/*
 * launcher MODE PLACE [WRAPPER...] starts itself again behind WRAPPER, treats that process as a
 * shell or a supervisor would, and prints what it sees.  PLACE says whether the process is a member
 * of a group, its leader, or a session's leader.  The two ends talk through pipes at 3 and 4.
 */
#include <fcntl.h>
#include <sys/prctl.h>

#include "subject.h"

enum { ORDERS = 3, REPLIES = 4, SPARE = 5 };

static pid_t job, group, program;
static int orders[2], replies[2], spare[2], errors[2];
static volatile sig_atomic_t seen[NSIG], last_value;

static void note(int signal, siginfo_t *info, void *context)
{
	(void)context;
	seen[signal]++;
	if (info->si_code == SI_QUEUE)
		last_value = info->si_value.sival_int;
}

static void watch(int signal)
{
	sigaction(signal,
		  &(struct sigaction){ .sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART },
		  NULL);
}

static int obey(int order)
{
	switch (order) {
	case 'p':
		return getpid();
	case 'z':
		return raise(SIGTSTP);
	case 'g':
		return setpgid(0, 0);
	case 'k':
		return kill(0, SIGUSR1);
	case 'm':
		return kill(getppid(), SIGUSR1);
	case 'c':
		return close(SPARE) | close(STDERR_FILENO);
	case 'd':
		/* As a change of user does. */
		return prctl(PR_SET_PDEATHSIG, 0);
	case 'w':
		return waitpid(-1, NULL, WNOHANG | __WALL);
	case 't':
		return getchar();
	case 'v':
		return last_value;
	case 'x':
		exit(7);
	default:
		return seen[order == 'r' ? SIGRTMIN : order];
	}
}

static void be_program(void)
{
	watch(SIGUSR1);
	watch(SIGUSR2);
	watch(SIGINT);
	watch(SIGRTMIN);
	watch(SIGRTMAX - 1);
	for (int order; read(ORDERS, &order, sizeof order) == sizeof order;) {
		int reply = obey(order);

		REQUIRE(write(REPLIES, &reply, sizeof reply) == sizeof reply);
	}
}

static void tell(int order)
{
	REQUIRE(write(orders[1], &order, sizeof order) == sizeof order);
}

static int answer(void)
{
	int reply;

	REQUIRE(read(replies[0], &reply, sizeof reply) == sizeof reply);
	return reply;
}

static int ask(int order)
{
	tell(order);
	return answer();
}

/* The lowest signal is taken first, so when the highest has come by way of the job, all have. */
static void settle(void)
{
	int before = ask(SIGRTMAX - 1);

	kill(job, SIGRTMAX - 1);
	while (ask(SIGRTMAX - 1) == before)
		usleep(1000);
}

static void show_wait(int options)
{
	int status;

	REQUIRE(waitpid(job, &status, options) == job);
	if (WIFSTOPPED(status))
		printf("stopped %s\n", sigabbrev_np(WSTOPSIG(status)));
	else if (WIFCONTINUED(status))
		puts("continued");
	else if (WIFSIGNALED(status))
		printf("killed %s\n", sigabbrev_np(WTERMSIG(status)));
	else
		printf("exited %d\n", WEXITSTATUS(status));
}

static void finish(void)
{
	tell('x');
	show_wait(0);
}

static void signals(void)
{
	REPEAT(20) {
		killpg(getpgid(job), SIGUSR1);
		settle();
		kill(job, SIGUSR2);
		settle();
		ask('k');
		settle();
	}
	REPEAT(50) {
		killpg(group, SIGRTMIN);
		sigqueue(job, SIGRTMIN, (union sigval){ .sival_int = 42 });
	}
	settle();
	printf("%d %d %d\n", ask(SIGUSR1), ask(SIGUSR2), ask('r'));
	sigqueue(job, SIGUSR2, (union sigval){ .sival_int = 43 });
	settle();
	printf("%d\n", ask('v'));
	finish();
}

static void signals_parent(void)
{
	int before = seen[SIGUSR1];

	ask('m');
	while (seen[SIGUSR1] == before)
		usleep(1000);
	settle();
	printf("%d\n", ask(SIGUSR1));
	finish();
}

static void stops_itself(void)
{
	const pid_t targets[] = { -group, job, program };

	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		tell('z');
		show_wait(WUNTRACED);
		kill(targets[i], SIGCONT);
		show_wait(WCONTINUED);
		answer();
		settle();
	}
	finish();
}

static char state_of(pid_t pid)
{
	char path[64], line[512] = "";

	snprintf(path, sizeof path, "/proc/%d/stat", pid);

	int fd = open(path, O_RDONLY);

	REQUIRE(read(fd, line, sizeof line - 1) > 0);
	close(fd);
	return strrchr(line, ')')[2];
}

static void is_stopped(void)
{
	const int cases[][3] = { { -group, SIGTSTP, -group },
				 { job, SIGTSTP, job },
				 { -group, SIGSTOP, job },
				 { job, SIGSTOP, job } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		kill(cases[i][0], cases[i][1]);
		show_wait(WUNTRACED);
		while (state_of(program) != 'T')
			usleep(5000);
		kill(cases[i][2], SIGCONT);
		settle();
	}
	finish();
}

static void show_end_of(int fd)
{
	char byte;

	printf("%zd\n", read(fd, &byte, 1));
}

static void closes(void)
{
	ask('c');
	show_end_of(spare[0]);
	show_end_of(errors[0]);
	finish();
}

static void is_killed(void)
{
	kill(job, SIGKILL);
	show_wait(0);
	show_end_of(spare[0]);
}

static void is_killed_as_another_user(void)
{
	ask('d');
	is_killed();
}

static void waits(void)
{
	printf("%d\n", ask('w'));
	finish();
}

static int terminal = -1;

/* As timeout(1) does, which in a job's leader changes nothing. */
static void makes_a_group(void)
{
	ask('g');
	killpg(group, SIGUSR1);
	settle();
	printf("%d\n", ask(SIGUSR1));
	REQUIRE(write(terminal, "a\n", 2) == 2);
	printf("%c\n", ask('t'));
	finish();
}

static void interrupted(void)
{
	REQUIRE(write(terminal, "\3", 1) == 1);
	while (ask(SIGINT) == 0)
		usleep(1000);
	settle();
	printf("%d\n", ask(SIGINT));
	finish();
}

static void become_job(const char *place, char **command, int tty)
{
	const int ends[] = { errors[1], orders[0], replies[1], spare[1] };
	int copies[COUNT_OF(ends)];

	if (strcmp(place, "session") == 0)
		setsid();
	else if (strcmp(place, "leader") == 0 && setpgid(0, 0) == 0)
		tcsetpgrp(tty, getpid());
	signal(SIGTTOU, SIG_DFL);
	signal(SIGRTMIN, SIG_DFL);
	dup2(tty, STDIN_FILENO);
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		copies[i] = fcntl(ends[i], F_DUPFD_CLOEXEC, SPARE + 1);
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		dup2(copies[i], STDERR_FILENO + (int)i);
	execvp(command[0], command);
	_exit(97);
}

static void start_job(int count, char **arguments)
{
	char *command[count];

	memcpy(command, arguments + 3, (size_t)(count - 3) * sizeof *command);
	command[count - 3] = arguments[0];
	command[count - 2] = NULL;
	terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (terminal < 0 || unlockpt(terminal) != 0)
		exit(CANNOT_RUN);
	REQUIRE(setsid() > 0);

	int tty = open(ptsname(terminal), O_RDWR | O_CLOEXEC);

	REQUIRE(!(pipe2(orders, O_CLOEXEC) | pipe2(replies, O_CLOEXEC) | pipe2(spare, O_CLOEXEC) |
		  pipe2(errors, O_CLOEXEC)));
	watch(SIGUSR1);
	watch(SIGINT);
	watch(SIGHUP);
	signal(SIGRTMIN, SIG_IGN);
	signal(SIGTTOU, SIG_IGN);
	REQUIRE((job = fork()) >= 0);
	if (job == 0)
		become_job(arguments[2], command, tty);
	close(replies[1]);
	close(spare[1]);
	close(errors[1]);
	program = ask('p');
	group = getpgid(job);
	REQUIRE(program > 1 && group > 1);
}

static void give_up(int signal)
{
	(void)signal;
	kill(program, SIGKILL);
	kill(job, SIGKILL);
	_exit(96);
}

int main(int count, char **arguments)
{
	static const struct mode modes[] = {
		MODE(signals),	    MODE(signals_parent),
		MODE(stops_itself), MODE(is_stopped),
		MODE(closes),	    MODE(is_killed),
		MODE(waits),	    MODE(makes_a_group),
		MODE(interrupted),  MODE(is_killed_as_another_user),
	};

	if (count < 3) {
		be_program();
		return 0;
	}
	setlinebuf(stdout);
	start_job(count, arguments);
	signal(SIGALRM, give_up);
	alarm(20);
	return run_mode(arguments, modes, COUNT_OF(modes));
}
