/* Waits that never end.  Each mode is stopped by a signal. */
#include "contention.h"

COUNTED void *take_both(void *is_reversed)
{
	pthread_mutex_lock(is_reversed ? &inner : &outer); /* takes inner outer */
	stage++;
	await_stage(2);
	pthread_mutex_lock(is_reversed ? &outer : &inner);
	return NULL;
}

static void deadlock(void)
{
	start_thread(take_both, NULL);
	start_thread(take_both, &stage);
	await_sleeper(&outer);
	await_sleeper(&inner);
	sleep_ms(100);
	REQUIRE(signal(SIGINT, SIG_DFL) != SIG_ERR);
	(void)raise(SIGINT);
}

COUNTED void *get_stuck(void *unused)
{
	struct timespec until = in_ms(CLOCK_REALTIME, 60000);

	REQUIRE((IS("reader") ? pthread_rwlock_rdlock(&gate.rwlock) : pthread_mutex_lock(&inner)) ==
		0);
	stage = 1;
	if (!IS("ended"))
		REQUIRE((IS("timed") ? pthread_mutex_timedlock(&outer, &until)
				     : pthread_mutex_lock(&outer)) == 0);
	return unused;
}

/* KIND.  The main thread waits for one that has ended, or waits too: as a reader, or timed.
 * Or it waits on a futex, which has no owner, or for its own lock. */
static void hang(void)
{
	pthread_mutex_lock(&outer);

	pthread_t thread = start_thread(get_stuck, NULL);

	await_stage(1);
	IS("ended") ? (void)pthread_join(thread, NULL) : await_sleeper(&outer);
	ualarm(400000, 0);
	if (IS("self"))
		pthread_mutex_lock(&outer);
	if (IS("futex"))
		syscall(SYS_futex, &gate.word, FUTEX_WAIT_PRIVATE, 0, NULL);
	REQUIRE((IS("reader") ? pthread_rwlock_wrlock(&gate.rwlock) : pthread_mutex_lock(&inner)) ==
		0);
}

static pthread_mutex_t tried, wrapped, recursive, left, waited;

static void *want(void *mutex)
{
	pthread_mutex_lock(mutex);
	return NULL;
}

static void await_waiter(pthread_mutex_t *mutex)
{
	start_thread(want, mutex);
	await_sleeper(mutex);
}

COUNTED void checked_lock(pthread_mutex_t *mutex)
{
	if (pthread_mutex_lock(mutex) != 0)
		abort();
}

COUNTED void *end_holding(void *unused)
{
	pthread_mutex_lock(&left); /* takes left */
	return unused;
}

COUNTED void *wait_holding(void *unused)
{
	pthread_mutex_lock(&waited); /* takes waited */
	stage = 1;
	await_stage(2);
	pthread_mutex_lock(&tried);
	return unused;
}

static void *let_go(void *mutex)
{
	pthread_mutex_unlock(mutex);
	return NULL;
}

/* It sleeps with its locks.  It has had some of them before, and many others since. */
COUNTED void *sleep_holding(void *unused)
{
	static pthread_mutex_t others[100];

	pthread_mutex_lock(&tried);
	pthread_join(start_thread(let_go, &tried), NULL);
	pthread_mutex_lock(&outer);
	REQUIRE(pthread_mutex_trylock(&tried) == 0); /* takes tried */
	checked_lock(&wrapped);			     /* takes wrapped */
	pthread_mutex_unlock(&outer);
	pthread_mutex_lock(&recursive); /* takes recursive */
	pthread_mutex_lock(&recursive);
	pthread_mutex_unlock(&recursive);
	for (size_t i = 0; i < COUNT_OF(others); i++) {
		pthread_mutex_lock(&others[i]);
		pthread_mutex_unlock(&others[i]);
	}
	await_waiter(&wrapped);
	await_waiter(&recursive);
	await_waiter(&left);
	await_waiter(&waited);
	sleep_ms(100);
	stage = 2;
	await_sleeper(&tried);
	ualarm(100000, 0);
	pause();
	return unused;
}

static void sleeper(void)
{
	make_mutex(&recursive, "recursive");
	pthread_join(start_thread(end_holding, NULL), NULL);
	start_thread(wait_holding, NULL);
	await_stage(1);
	pthread_join(start_thread(sleep_holding, NULL), NULL);
}

MAIN_WITH_MODES(MODE(deadlock), MODE(hang), MODE(sleeper))
