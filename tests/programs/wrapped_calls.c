/* Calls each kind of function that the library stands in front of, after a call of syncfs(). */
#include <dlfcn.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>

#include "subject.h"

int main(void)
{
	struct itimerspec often = { .it_interval.tv_nsec = 1000000, .it_value.tv_sec = 9 };
	stack_t stack;

	syncfs(-1);
	signal(SIGUSR1, SIG_IGN);
	kill(getpid(), SIGUSR1);
	sigaltstack(NULL, &stack);
	REPEAT(100) {
		poll(NULL, 0, 0);
		usleep(1);
		microseconds_on(CLOCK_MONOTONIC);
	}
	timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), 0, &often, NULL);
	REQUIRE(setuid(getuid()) == 0 && unshare(0) == 0);
	prctl(PR_SET_KEEPCAPS, 0);
	mlockall(0);
	dlclose(dlopen(NULL, RTLD_NOW | RTLD_DEEPBIND));
	execl("/no/such/file", "none", NULL);
	_exit(3);
}
