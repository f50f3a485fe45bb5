/* Objects whose rows, names and groups are known. */
#include "contention.h"

enum { MANY = 70 };

static pthread_mutex_t stripes[MANY], *rows, *cells;

/* Lets go of each of LOCKS once the main thread sleeps on it. */
#define HOLDS_EACH(name, locks)                                                                    \
	COUNTED void *name(void *unused)                                                           \
	{                                                                                          \
		for (int i = 0; i < MANY; i++)                                                     \
			pthread_mutex_lock(&(locks)[i]);                                           \
		stage++;                                                                           \
		for (int i = 0; i < MANY; i++) {                                                   \
			await_sleeper(&(locks)[i]);                                                \
			pthread_mutex_unlock(&(locks)[i]);                                         \
		}                                                                                  \
		return unused;                                                                     \
	}                                                                                          \
	COUNTED void use_##locks(void)                                                             \
	{                                                                                          \
		int before = stage;                                                                \
		pthread_t thread = start_thread(name, NULL);                                       \
                                                                                                   \
		await_stage(before + 1);                                                           \
		for (int i = 0; i < MANY; i++)                                                     \
			pthread_mutex_lock(&(locks)[i]);                                           \
		pthread_join(thread, NULL);                                                        \
	}

/* clang-format off */
HOLDS_EACH(hold_stripes, stripes)
HOLDS_EACH(hold_rows, rows)
HOLDS_EACH(hold_cells, cells)

/* clang-format on */
/* The second kind has the addresses of the first. */
static void many(void)
{
	rows = cells = calloc(MANY, sizeof(pthread_mutex_t));
	use_stripes();
	use_rows();
	memset(cells, 0, MANY * sizeof(pthread_mutex_t));
	use_cells();
}

#define WAITS_ONCE(name)                                                                           \
	COUNTED void *hold_##name(void *mutex)                                                     \
	{                                                                                          \
		pthread_mutex_lock(mutex);                                                         \
		stage++;                                                                           \
		await_sleeper(mutex);                                                              \
		REQUIRE(pthread_mutex_unlock(mutex) == 0);                                         \
		return NULL;                                                                       \
	}                                                                                          \
	COUNTED void want_##name(pthread_mutex_t *mutex)                                           \
	{                                                                                          \
		int before = stage;                                                                \
		pthread_t thread = start_thread(hold_##name, mutex);                               \
                                                                                                   \
		await_stage(before + 1);                                                           \
		pthread_mutex_lock(mutex);                                                         \
		pthread_mutex_unlock(mutex);                                                       \
		pthread_join(thread, NULL);                                                        \
	}

/* clang-format off */
WAITS_ONCE(a)
WAITS_ONCE(b)
WAITS_ONCE(c)
WAITS_ONCE(d)
WAITS_ONCE(e)

/* clang-format on */
COUNTED void open_ledger(pthread_mutex_t *mutex)
{
	REQUIRE(pthread_mutex_init(mutex, NULL) == 0);
}

/* Three mutexes, two of them at one address.  No two places ever wait for each other. */
static void unrelated_users(void)
{
	pthread_mutex_t mutexes[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };

	open_ledger(&mutexes[0]);
	want_a(&mutexes[0]);
	want_b(&mutexes[0]);
	pthread_mutex_init(&mutexes[0], NULL);
	want_c(&mutexes[0]);
	for (volatile int i = 0; i < 2; i++) {
		want_d(&mutexes[1]);
		want_e(&mutexes[1]);
	}
}

static sem_t *semaphores;

/* As in Python, it serves for locks and for joins. */
COUNTED void acquire_lock(sem_t *semaphore)
{
	REQUIRE(sem_wait(semaphore) == 0);
}

COUNTED void interpret(sem_t *semaphore)
{
	acquire_lock(semaphore);
	stage++;
}

COUNTED void *share_semaphore(void *unused)
{
	REPEAT(6) {
		interpret(&semaphores[0]);
		sleep_ms(10);
		sem_post(&semaphores[0]);
		sleep_ms(1);
	}
	sem_post(&semaphores[1]);
	return unused;
}

static void semaphore_lock(void)
{
	semaphores = calloc(2, sizeof *semaphores);
	sem_init(&semaphores[0], 0, 1);
	sem_init(&semaphores[1], 0, 0);
	REPEAT(3)
		start_thread(share_semaphore, NULL);
	REPEAT(3)
		interpret(&semaphores[1]);
}

COUNTED void mutex_sleep(int *word)
{
	syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0, NULL);
	NO_TAIL_CALL();
}

/* As Rust's channels do, it waits now for a lock of its own, and now for a message. */
COUNTED void cond_receive(int *words)
{
	mutex_sleep(&words[0]);
	syscall(SYS_futex, &words[1], FUTEX_WAIT_PRIVATE, 0, NULL);
	NO_TAIL_CALL();
}

COUNTED void *consumer(void *words)
{
	cond_receive(words);
	return NULL;
}

static void channel(void)
{
	int words[2] = { 0 };
	pthread_t thread = start_thread(consumer, words);

	for (int i = 0; i < 2; i++)
		do
			sleep_ms(i ? 100 : 10);
		while (syscall(SYS_futex, &words[i], FUTEX_WAKE_PRIVATE, 1) != 1);
	pthread_join(thread, NULL);
}

static sem_t connections, jobs;
static pthread_barrier_t started;

#define USES(take, give, semaphore)                                                                \
	COUNTED void take(void)                                                                    \
	{                                                                                          \
		REQUIRE(sem_wait(&(semaphore)) == 0);                                              \
	}                                                                                          \
	COUNTED void give(void)                                                                    \
	{                                                                                          \
		REQUIRE(sem_post(&(semaphore)) == 0);                                              \
	}                                                                                          \
	COUNTED void *use_##semaphore(void *unused)                                                \
	{                                                                                          \
		pthread_barrier_wait(&started);                                                    \
		REPEAT(3) {                                                                        \
			take();                                                                    \
			sleep_ms(10);                                                              \
			give();                                                                    \
			sleep_ms(1);                                                               \
		}                                                                                  \
		return unused;                                                                     \
	}

/* clang-format off */
USES(get_connection, return_connection, connections)
USES(next_job, add_job, jobs)

/* clang-format on */
/* Threads that take turns with a resource, and workers each of whose jobs makes another. */
static void pools(void)
{
	pthread_barrier_init(&started, NULL, 3);
	sem_init(&connections, 0, 1);
	sem_init(&jobs, 0, 1);
	in_threads(3, use_connections);
	in_threads(3, use_jobs);
}

static atomic_bool has_finished;

/* One condition starts the worker, and then tells its maker that it has finished. */
COUNTED void *wait_for_start(void *unused)
{
	long asked = microseconds_on(CLOCK_MONOTONIC);

	pthread_mutex_lock(&outer);
	for (stage = 1; stage == 1;)
		pthread_cond_wait(&ready, &outer);
	pthread_mutex_unlock(&outer);
	sleep_ms(15 * (microseconds_on(CLOCK_MONOTONIC) - asked) / 1000);
	pthread_mutex_lock(&outer);
	has_finished = true;
	pthread_cond_signal(&ready);
	pthread_mutex_unlock(&outer);
	return unused;
}

static void start_and_finish(void)
{
	pthread_t worker = start_thread(wait_for_start, NULL);

	await_stage(1);
	sleep_ms(30);
	pthread_mutex_lock(&outer);
	stage = 2;
	pthread_cond_signal(&ready);
	while (!has_finished)
		pthread_cond_wait(&ready, &outer);
	pthread_mutex_unlock(&outer);
	pthread_join(worker, NULL);
}

MAIN_WITH_MODES(MODE(start_and_finish), MODE(pools), MODE(many), MODE(unrelated_users),
		MODE(semaphore_lock), MODE(channel))
