/* Things that programs do.  Each mode checks that it was not disturbed; then comes 0.3 s of work.
 */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "subject.h"

enum { NOBODY = 65534 };

static volatile sig_atomic_t signals_seen;
static char *volatile handlers_stack;

COUNTED void note_signal(int number)
{
	(void)number;
	handlers_stack = __builtin_frame_address(0);
	signals_seen++;
}

static void nothing(void)
{
}

/* Reading the CPU's counter then faults, and so does the vDSO's clock. */
static void forbids_counter(void)
{
	if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
		return;
	usleep(1000);
	for (volatile long i = 0; i < 50000000; i++)
		continue;
	note_signal(0);
	REQUIRE(prctl(PR_SET_TSC, PR_TSC_ENABLE) == 0);
}

static void own_sigprof(void)
{
	signal(SIGPROF, note_signal);
	setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 20000 }, { 0, 20000 } }, NULL);
	while (signals_seen < 15)
		idle_loop(20000);
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
	/* About 300 ms.  With a signal of the profiler's at each tick, it would be 100 at most. */
	REQUIRE(microseconds_on(CLOCK_THREAD_CPUTIME_ID) > 150000);
}

static void sees_defaults(void)
{
	struct sigaction action;

	REQUIRE(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
		!action.sa_flags);
	REQUIRE(signal(SIGTERM, SIG_IGN) == SIG_DFL && raise(SIGTERM) == 0);
	REQUIRE(signal(SIGTERM, note_signal) == SIG_IGN && raise(SIGTERM) == 0);
	REQUIRE(sysv_signal(SIGTERM, note_signal) == note_signal && raise(SIGTERM) == 0);
	REQUIRE(sigaction(SIGTERM, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
	REQUIRE(!(action.sa_flags & SA_SIGINFO) && signals_seen == 2);
	REQUIRE(signal(SIGALRM, note_signal) == SIG_DFL && signal(SIGALRM, SIG_DFL) == note_signal);
	REQUIRE(signal(SIGKILL, note_signal) == SIG_ERR && signal(0, note_signal) == SIG_ERR);
}

static void own_stack(void)
{
	static char memory[1 << 16];
	stack_t own = { .ss_sp = memory, .ss_size = sizeof memory }, seen;

	REQUIRE(sigaltstack(&own, &seen) == 0 && seen.ss_flags == SS_DISABLE);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = note_signal, .sa_flags = SA_ONSTACK },
		  NULL);
	use_ms(20);
	raise(SIGUSR1);
	REQUIRE(handlers_stack > memory && handlers_stack < memory + sizeof memory);
	REQUIRE(sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, &seen) == 0 &&
		seen.ss_sp == memory);
	REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);

	/* Too small for a signal frame on many CPUs, which is harmless while no signal comes. */
	own.ss_size = 5120;
	REQUIRE(sigaltstack(&own, NULL) == 0 && sigaltstack(NULL, &seen) == 0 &&
		seen.ss_size == own.ss_size);
}

COUNTED void work_with_large_frame(int number)
{
	volatile int locals[750];

	locals[0] = number;
	use_ms(50);
	signals_seen = locals[0];
}

/* The traditional SIGSTKSZ, which has room for the handler but not for a sample as well. */
static void small_stack(void)
{
	static char memory[16384];
	const size_t size = sizeof memory / 2;

	/* The first call of a library's function may need much more stack than later ones. */
	use_ms(1);
	REQUIRE(sigaltstack(&(stack_t){ .ss_sp = memory + size, .ss_size = size }, NULL) == 0);
	sigaction(
		SIGUSR1,
		&(struct sigaction){ .sa_handler = work_with_large_frame, .sa_flags = SA_ONSTACK },
		NULL);
	REQUIRE(raise(SIGUSR1) == 0 && signals_seen == SIGUSR1);
}

static void closes_all(void)
{
	closefrom(3);
	FOR_CPU_US(100000)
	{
		int fd = open("/dev/null", O_RDONLY);

		REQUIRE(fd == 3 && close(fd) == 0);
	}
}

static void leaks_descriptors(void)
{
	REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 32 }) == 0);
	while (open("/dev/null", O_RDONLY) >= 0)
		continue;
}

COUNTED void *keep_printing(void *unused)
{
	while (!unused)
		if (write(STDOUT_FILENO, "stray", 5) < 0)
			idle_loop(100);
	return unused;
}

static void closes_output(void)
{
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	start_thread(keep_printing, NULL);
}

static void reuses_stderr(void)
{
	close(STDERR_FILENO);
	REQUIRE(open("data", O_WRONLY | O_CREAT, 0644) == STDERR_FILENO);
}

static void namespaces(void)
{
	int here = open(".", O_PATH);

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
		REQUIRE(errno != EINVAL);
		_exit(CANNOT_RUN);
	}
	REQUIRE(setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS) == 0 && fchdir(here) == 0);
}

static void drops_privileges(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct kept[2] = { { 1 << CAP_SETGID, 1 << CAP_SETGID, 0 } };

	if (geteuid() != 0)
		_exit(CANNOT_RUN);
	REQUIRE(prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) == 0 && setresuid(NOBODY, NOBODY, NOBODY) == 0);
	REQUIRE(syscall(SYS_capset, &header, kept) == 0 && setresgid(NOBODY, NOBODY, NOBODY) == 0);
}

COUNTED void *wait_for_cancel(void *is_asynchronous)
{
	if (is_asynchronous)
		pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	while (is_asynchronous || pause())
		note_signal(0);
	return NULL;
}

static void cancels(void)
{
	REPEAT(40) {
		pthread_t id = start_thread(wait_for_cancel, (void *)(left % 2));
		void *result;

		usleep(1000);
		REQUIRE(pthread_cancel(id) == 0 && pthread_join(id, &result) == 0 &&
			result == PTHREAD_CANCELED);
	}
}

/* Takes all the memory there is to be had. */
static void starves(void)
{
	REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){ 1, 1 }) == 0);
}

COUNTED void *call_leaf_in_thread(void *unused)
{
	call_leaf(100);
	return unused;
}

static void has_threads(void)
{
	in_threads(4, call_leaf_in_thread);
}

int main(int count, char **arguments)
{
	static const struct mode modes[] = {
		MODE(nothing),		MODE(own_sigprof),   MODE(sees_defaults),
		MODE(own_stack),	MODE(closes_all),    MODE(leaks_descriptors),
		MODE(closes_output),	MODE(reuses_stderr), MODE(namespaces),
		MODE(drops_privileges), MODE(cancels),	     MODE(starves),
		MODE(has_threads),	MODE(small_stack),   MODE(forbids_counter),
	};
	int status = count > 1 ? run_mode(arguments, modes, COUNT_OF(modes)) : 98;

	call_leaf(100);
	work(count > 2 ? number(0) : 300);
	return status;
}
