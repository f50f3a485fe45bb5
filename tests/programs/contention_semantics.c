/* What the wrappers of locks must leave as it is. */
#include <sys/mman.h>

#include "contention.h"

static void *die_holding(void *mutex)
{
	pthread_mutex_lock(mutex);
	return NULL;
}

static void check_mutexes(void)
{
	struct timespec soon = in_ms(CLOCK_MONOTONIC, 1), bad = { 0, -1 };
	pthread_mutex_t mutex;

	make_mutex(&mutex, "checking");
	REQUIRE(pthread_mutex_unlock(&mutex) == EPERM);
	REQUIRE(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &soon) == EINVAL);
	REQUIRE(pthread_mutex_lock(&mutex) == 0);
	REQUIRE(pthread_mutex_lock(&mutex) == EDEADLK);
	make_mutex(&mutex, "plain");
	REQUIRE(pthread_mutex_timedlock(&mutex, &bad) == 0);
	REQUIRE(pthread_mutex_timedlock(&mutex, &bad) == EINVAL);
	REQUIRE(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &soon) == ETIMEDOUT);
	REQUIRE(pthread_rwlock_timedwrlock(&gate.rwlock, &bad) == EINVAL);
	REQUIRE(pthread_rwlock_wrlock(&gate.rwlock) == 0);
	REQUIRE(pthread_rwlock_rdlock(&gate.rwlock) == EDEADLK);
	if (number(0))
		return;
	make_mutex(&mutex, "robust");
	pthread_join(start_thread(die_holding, &mutex), NULL);
	REQUIRE(pthread_mutex_lock(&mutex) == EOWNERDEAD && pthread_mutex_unlock(&mutex) == 0);
	REPEAT(2)
		REQUIRE(pthread_mutex_lock(&mutex) == ENOTRECOVERABLE);
}

static sem_t posts;

static void let_go(void *mutex)
{
	stage += pthread_mutex_unlock(mutex) == 0;
}

static void *wait_until_cancelled(void *mutex)
{
	pthread_mutex_lock(mutex);
	stage = 1;
	pthread_cleanup_push(let_go, mutex);
	while (stage == 1)
		pthread_cond_wait(&ready, mutex);
	pthread_cleanup_pop(0);
	return NULL;
}

static void *cancel_self(void *unused)
{
	pthread_cancel(pthread_self());
	sem_wait(&posts);
	return unused;
}

static void check_cancellation(void)
{
	void *result;

	make_mutex(&inner, "checking");

	pthread_t thread = start_thread(wait_until_cancelled, &inner);

	await_stage(1);
	pthread_cancel(thread);
	REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && stage == 2);
	sem_init(&posts, 0, 1);
	REQUIRE(pthread_join(start_thread(cancel_self, NULL), &result) == 0 &&
		result == PTHREAD_CANCELED);
	REQUIRE(sem_trywait(&posts) == 0);
}

COUNTED void on_alarm(int number)
{
	REQUIRE(number == SIGALRM && sem_post(&posts) == 0);
}

#ifdef __x86_64__
int old_init(void *, void *), old_timedwait(void *, void *, void *), old_signal(void *);
__asm__(".symver old_init, pthread_cond_init@GLIBC_2.2.5\n"
	".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5\n"
	".symver old_signal, pthread_cond_signal@GLIBC_2.2.5");
#endif

/* Such a condition is one word, and a newer function would overwrite what follows. */
static void check_old_condition(void)
{
#ifdef __x86_64__
	struct timespec past = { 0 };
	long words[8] = { [1] = -1, -1, -1, -1, -1, -1, -1 };

	pthread_mutex_lock(&outer);
	REQUIRE(old_init(words, NULL) == 0 && old_signal(words) == 0);
	REQUIRE(old_timedwait(words, &outer, &past) == ETIMEDOUT);
	for (size_t i = 1; i < COUNT_OF(words); i++)
		REQUIRE(words[i] == -1);
#endif
}

static void check_processes(void)
{
	pthread_mutex_t *mutex = (void *)syscall(SYS_mmap, NULL, 4096, PROT_READ | PROT_WRITE,
						 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status;

	make_mutex(mutex, "shared");
	pthread_mutex_lock(mutex);

	pid_t child = fork();

	if (child == 0)
		_exit(pthread_mutex_lock(mutex));
	await_sleeper(mutex);
	pthread_mutex_unlock(mutex);
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* Without the right to a real-time priority, libc refuses the lock, and so must the wrapper. */
static void check_ceiling(void)
{
	pthread_mutexattr_t attributes;
	pthread_mutex_t mutex;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_PROTECT);
	pthread_mutexattr_setprioceiling(&attributes, 1);
	REQUIRE(pthread_mutex_init(&mutex, &attributes) == 0);
	REPEAT(2) {
		int result = pthread_mutex_lock(&mutex);

		printf("%d %d ", result, result ? 0 : pthread_mutex_unlock(&mutex));
	}
}

/* The wrapper takes this kind itself, and must leave it as libc does. */
static void check_default_mutex(void)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, tried = PTHREAD_MUTEX_INITIALIZER;

	REQUIRE(pthread_mutex_lock(&mutex) == 0 && pthread_mutex_trylock(&tried) == 0);
	REQUIRE(memcmp((char *)&mutex, (char *)&tried, sizeof mutex) == 0);
	REQUIRE(pthread_mutex_unlock(&mutex) == 0 && pthread_mutex_unlock(&tried) == 0);
	REQUIRE(pthread_mutex_destroy(&mutex) == 0);
}

static pthread_mutex_t forked = PTHREAD_MUTEX_INITIALIZER;

static void *lock_and_unlock(void *mutex)
{
	REQUIRE(pthread_mutex_lock(mutex) == 0 && pthread_mutex_unlock(mutex) == 0);
	return NULL;
}

/* As with pthread_atfork(), both sides release a lock for which only the parent has a waiter. */
static void check_fork_with_lock(void)
{
	pthread_mutex_lock(&forked);

	pthread_t thread = start_thread(lock_and_unlock, &forked);

	await_sleeper(&forked);

	pid_t child = fork();

	REQUIRE(pthread_mutex_trylock(&forked) == EBUSY && pthread_mutex_unlock(&forked) == 0);
	lock_and_unlock(&forked);
	check_default_mutex();
	if (child == 0)
		_exit(0);
	REQUIRE(status_of(child) == 0 && pthread_join(thread, NULL) == 0);
}

/* IS_EMULATED.  Everything here must hold with and without the wrappers. */
static void semantics(void)
{
	check_mutexes();
	check_cancellation();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm, .sa_flags = SA_RESTART },
		  NULL);
	ualarm(100000, 0);
	errno = EDOM;
	REQUIRE(sem_wait(&posts) == 0 && errno == EDOM);
	REQUIRE(syscall(SYS_futex, &stage, FUTEX_WAIT, -1, NULL) == -1 && errno == EAGAIN);
	check_old_condition();
	check_processes();
	check_fork_with_lock();
	check_ceiling();
}

MAIN_WITH_MODES(MODE(semantics))
