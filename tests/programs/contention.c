/* Threads that wait for each other.  Most modes print the seconds that they measured themselves. */
#include "contention.h"

static double now(void)
{
	return (double)microseconds_on(CLOCK_MONOTONIC) / 1e6;
}

INLINED void take(void)
{
	struct timespec until = in_ms(CLOCK_REALTIME, 25);

	if (IS("timed"))
		while (pthread_mutex_timedlock(&gate.mutex, &until) != 0)
			until = in_ms(CLOCK_REALTIME, 25);
	else if (IS("futex"))
		while (atomic_exchange(&gate.word, 1))
			syscall(SYS_futex, &gate.word, FUTEX_WAIT_BITSET_PRIVATE, 1, NULL, NULL,
				~0);
	else
		REQUIRE((IS("rwlock")	   ? pthread_rwlock_wrlock(&gate.rwlock)
			 : IS("c11")	   ? mtx_lock(&gate.c11)
			 : IS("semaphore") ? sem_wait(&gate.semaphore)
					   : pthread_mutex_lock(&gate.mutex)) == 0);
}

INLINED void give(void)
{
	if (IS("futex")) {
		gate.word = 0;
		syscall(SYS_futex, &gate.word, FUTEX_WAKE_PRIVATE, 1);
	} else {
		REQUIRE((IS("rwlock")	   ? pthread_rwlock_unlock(&gate.rwlock)
			 : IS("c11")	   ? mtx_unlock(&gate.c11)
			 : IS("semaphore") ? sem_post(&gate.semaphore)
					   : pthread_mutex_unlock(&gate.mutex)) == 0);
	}
}

static struct turn {
	double asked, got;
} turns_taken[4];

COUNTED void *first_holder(void *unused)
{
	take();
	turns_taken[0].got = now();
	stage++;
	await_stage(4);
	sleep_ms(100);
	give();
	return unused;
}

COUNTED void *later_holder(void *argument)
{
	struct turn *turn = argument;

	stage++;
	turn->asked = now();
	take();
	turn->got = now();
	sleep_ms(60);
	give();
	return NULL;
}

/* KIND.  Three threads wait for a fourth, and then for each other.  Prints both sums. */
static void turns(void)
{
	pthread_t threads[4];
	double handed_over = now() + 1000, for_first = 0, for_later = 0;

	if (IS("semaphore"))
		sem_init(&gate.semaphore, 0, 1);
	else if (IS("c11"))
		REQUIRE(mtx_init(&gate.c11, mtx_plain) == thrd_success);
	else if (!IS("rwlock") && !IS("futex"))
		make_mutex(&gate.mutex, operands[0]);
	threads[0] = start_thread(first_holder, NULL);
	await_stage(1);
	for (int i = 1; i < 4; i++)
		threads[i] = start_thread(later_holder, &turns_taken[i]);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	for (int i = 1; i < 4; i++)
		handed_over = turns_taken[i].got < handed_over ? turns_taken[i].got : handed_over;
	for (int i = 1; i < 4; i++) {
		for_first += handed_over - turns_taken[i].asked;
		for_later += turns_taken[i].got - handed_over;
	}
	printf("%f %f\n", for_first, for_later);
}

COUNTED void *slow_reader(void *unused)
{
	pthread_rwlock_rdlock(&gate.rwlock);
	stage = 1;
	sleep_ms(200);
	stage = 2;
	sleep_ms(30);
	pthread_rwlock_unlock(&gate.rwlock);
	return unused;
}

COUNTED void *quick_reader(void *unused)
{
	for (; stage < 2; sleep_ms(5)) {
		pthread_rwlock_rdlock(&gate.rwlock);
		pthread_rwlock_unlock(&gate.rwlock);
	}
	return unused;
}

/* A writer waits for one reader, while another comes and goes. */
static void readers(void)
{
	pthread_t threads[] = { start_thread(slow_reader, NULL), start_thread(quick_reader, NULL) };

	await_stage(1);

	double asked = now();

	pthread_rwlock_wrlock(&gate.rwlock);
	printf("%f\n", now() - asked);
	pthread_rwlock_unlock(&gate.rwlock);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		pthread_join(threads[i], NULL);
}

static double signalled_at, unlocked_at;

COUNTED void *signaller(void *unused)
{
	sleep_ms(150);
	pthread_mutex_lock(&outer);
	signalled_at = now();
	pthread_cond_signal(&ready);
	sleep_ms(200);
	unlocked_at = now();
	pthread_mutex_unlock(&outer);
	return unused;
}

/* Prints the wait for the signal, and that for the mutex after it. */
static void retake(void)
{
	pthread_mutex_lock(&outer);

	pthread_t thread = start_thread(signaller, NULL);
	double asked = now();

	while (!signalled_at)
		pthread_cond_wait(&ready, &outer);
	printf("%f %f\n", signalled_at - asked + now() - unlocked_at, unlocked_at - signalled_at);
	pthread_mutex_unlock(&outer);
	pthread_join(thread, NULL);
}

#define ENDS_WITH_UNLOCK(name)                                                                     \
	COUNTED void name(void)                                                                    \
	{                                                                                          \
		pthread_mutex_lock(&outer);                                                        \
		stage++;                                                                           \
		await_sleeper(&outer);                                                             \
		pthread_mutex_unlock(&outer);                                                      \
	}

/* clang-format off */
ENDS_WITH_UNLOCK(called_by_name)
ENDS_WITH_UNLOCK(called_by_pointer)

/* clang-format on */
static void *call_both(void *function)
{
	called_by_name();
	await_stage(2);
	((void (*)(void))function)();
	return NULL;
}

static void tail_calls(void)
{
	pthread_t thread = start_thread(call_both, called_by_pointer);

	for (int turn = 1; turn <= 3; turn += 2) {
		await_stage(turn);
		pthread_mutex_lock(&outer);
		pthread_mutex_unlock(&outer);
		stage++;
	}
	pthread_join(thread, NULL);
}

COUNTED void *root_cause(void *unused)
{
	pthread_mutex_lock(&inner);
	stage = 1;
	await_stage(3);
	sleep_ms(200);
	pthread_mutex_unlock(&inner);
	return unused;
}

COUNTED void *middleman(void *unused)
{
	await_stage(1);
	pthread_mutex_lock(&outer);
	stage = 2;
	pthread_mutex_lock(&inner);
	unlocked_at = now();
	pthread_mutex_unlock(&inner);
	sleep_ms(100);
	pthread_mutex_unlock(&outer);
	return unused;
}

/* Prints the whole wait, and the part in which its holder waited too. */
static void chain(void)
{
	pthread_t threads[] = { start_thread(root_cause, NULL), start_thread(middleman, NULL) };

	await_stage(2);
	stage = 3;

	double asked = now();

	pthread_mutex_lock(&outer);
	printf("%f %f\n", now() - asked, unlocked_at - asked);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		pthread_join(threads[i], NULL);
}

static pthread_barrier_t meeting;

/* It ends with a tail call, so its last samples have none of the program's frames. */
COUNTED void *latecomer(void *unused)
{
	static char text[2 << 20];

	(void)unused;
	await_stage(1);
	sleep_ms(200);
	pthread_barrier_wait(&meeting);
	sleep_ms(200);
	return strfry(memset(text, 'a', sizeof text - 1));
}

/* Prints the waits at a barrier and in a join. */
static void barrier(void)
{
	pthread_barrier_init(&meeting, NULL, 2);

	pthread_t thread = start_thread(latecomer, NULL);
	double asked = now();

	stage = 1;
	pthread_barrier_wait(&meeting);

	double met = now();

	pthread_join(thread, NULL);
	printf("%f %f\n", met - asked, now() - met);
}

MAIN_WITH_MODES(MODE(turns), MODE(readers), MODE(retake), MODE(chain), MODE(barrier),
		MODE(tail_calls))
