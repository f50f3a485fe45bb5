/* What an older glibc or kernel does differently. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <semaphore.h>

#include "subject.h"

static void version(void)
{
	puts(gnu_get_libc_version());
}

static sem_t fired;

COUNTED void on_timer(union sigval value)
{
	(void)value;
	sem_post(&fired);
}

/* The oldest timer_create() gives a number where timer_settime() expects a pointer. */
static void timers(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer };
	timer_t timer;

	sem_init(&fired, 0, 0);
	REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
	REQUIRE(timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL) == 0);
	REQUIRE(sem_wait(&fired) == 0 && timer_delete(timer) == 0);
}

/* A program may look for a newer function by name, and then finds the runtime's. */
static void newer_functions(void)
{
	REQUIRE(!dlerror());

	int (*wait)(sem_t *, clockid_t, const struct timespec *) =
		dlsym(RTLD_DEFAULT, "sem_clockwait");
	int (*nap)(const struct timespec *, struct timespec *) = dlsym(RTLD_DEFAULT, "thrd_sleep");

	sem_init(&fired, 0, 0);
	REQUIRE(wait(&fired, CLOCK_MONOTONIC, &(struct timespec){ 0 }) == -1);
	REQUIRE(errno == (strverscmp(gnu_get_libc_version(), "2.30") < 0 ? ENOSYS : ETIMEDOUT));
	REQUIRE(nap(&(struct timespec){ .tv_nsec = 1000 }, NULL) == 0);
	REQUIRE(nap(&(struct timespec){ .tv_nsec = -1 }, NULL) < -1);
}

static void *change_user(void *unused)
{
	work(100);
	REQUIRE(setuid(getuid()) == 0);
	work(100);
	return unused;
}

/* libc's handler for setuid() and the runtime's share a signal. */
static void credentials(void)
{
	work(100);
	in_threads(2, change_user);
}

MAIN_WITH_MODES(MODE(version), MODE(timers), MODE(newer_functions), MODE(credentials))
