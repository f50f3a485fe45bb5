/* Waits that never end.  Each mode is stopped by a signal. */
#include "contention.h"

COUNTED void *take_both(void *is_reversed)
{
	pthread_mutex_lock(is_reversed ? &inner : &outer);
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

/* KIND.  The main thread waits for one that has ended, or waits too: as a reader, or timed. */
static void hang(void)
{
	pthread_mutex_lock(&outer);

	pthread_t thread = start_thread(get_stuck, NULL);

	await_stage(1);
	IS("ended") ? (void)pthread_join(thread, NULL) : await_sleeper(&outer);
	ualarm(400000, 0);
	REQUIRE((IS("reader") ? pthread_rwlock_wrlock(&gate.rwlock) : pthread_mutex_lock(&inner)) ==
		0);
}

MAIN_WITH_MODES(MODE(deadlock), MODE(hang))
