/* Threads that wait for each other.  Most modes print the seconds that they measured themselves. */
#include <linux/futex.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>

#include "subject.h"

static double now(void)
{
	return (double)microseconds_on(CLOCK_MONOTONIC) / 1e6;
}

static void sleep_ms(long ms)
{
	usleep((useconds_t)ms * 1000);
}

static struct timespec in_ms(clockid_t clock, long ms)
{
	long us = microseconds_on(clock) + ms * 1000;

	return (struct timespec){ us / 1000000, us % 1000000 * 1000 };
}

static pthread_t start(void *(*function)(void *), void *argument)
{
	pthread_t id;

	REQUIRE(pthread_create(&id, NULL, function, argument) == 0);
	return id;
}

static atomic_int stage;

static void await_stage(int wanted)
{
	while (stage < wanted)
		sleep_ms(1);
}

static void await_sleeper(pthread_mutex_t *mutex)
{
	while (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_SEQ_CST) < 2)
		usleep(100);
}

static void make_mutex(pthread_mutex_t *mutex, const char *kind)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	if (strcmp(kind, "recursive") == 0)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	if (strcmp(kind, "checking") == 0)
		pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
	if (strcmp(kind, "robust") == 0)
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	if (strcmp(kind, "inheriting") == 0)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	if (strcmp(kind, "shared") == 0)
		pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	if (pthread_mutex_init(mutex, &attributes) != 0)
		exit(CANNOT_RUN);
}

static union {
	pthread_mutex_t mutex;
	pthread_rwlock_t rwlock;
	mtx_t c11;
	sem_t semaphore;
	atomic_int word;
} gate;

#define IS(kind) (strcmp(operands[0], kind) == 0)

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
	threads[0] = start(first_holder, NULL);
	await_stage(1);
	for (int i = 1; i < 4; i++)
		threads[i] = start(later_holder, &turns_taken[i]);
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

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;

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
	pthread_t threads[] = { start(slow_reader, NULL), start(quick_reader, NULL) };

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

	pthread_t thread = start(signaller, NULL);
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
	pthread_t thread = start(call_both, called_by_pointer);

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
	pthread_t threads[] = { start(root_cause, NULL), start(middleman, NULL) };

	await_stage(2);
	stage = 3;

	double asked = now();

	pthread_mutex_lock(&outer);
	printf("%f %f\n", now() - asked, unlocked_at - asked);
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		pthread_join(threads[i], NULL);
}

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
	start(take_both, NULL);
	start(take_both, &stage);
	await_sleeper(&outer);
	await_sleeper(&inner);
	sleep_ms(100);
	REQUIRE(signal(SIGINT, SIG_DFL) != SIG_ERR);
	(void)raise(SIGINT);
}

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
		pthread_t thread = start(name, NULL);                                              \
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
		pthread_t thread = start(hold_##name, mutex);                                      \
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
		start(share_semaphore, NULL);
	REPEAT(3)
		interpret(&semaphores[1]);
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

	pthread_t thread = start(get_stuck, NULL);

	await_stage(1);
	IS("ended") ? (void)pthread_join(thread, NULL) : await_sleeper(&outer);
	ualarm(400000, 0);
	REQUIRE((IS("reader") ? pthread_rwlock_wrlock(&gate.rwlock) : pthread_mutex_lock(&inner)) ==
		0);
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
	pthread_t thread = start(consumer, words);

	for (int i = 0; i < 2; i++)
		do
			sleep_ms(i ? 100 : 10);
		while (syscall(SYS_futex, &words[i], FUTEX_WAKE_PRIVATE, 1) != 1);
	pthread_join(thread, NULL);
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

	pthread_t thread = start(latecomer, NULL);
	double asked = now();

	stage = 1;
	pthread_barrier_wait(&meeting);

	double met = now();

	pthread_join(thread, NULL);
	printf("%f %f\n", met - asked, now() - met);
}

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
	pthread_join(start(die_holding, &mutex), NULL);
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

	pthread_t thread = start(wait_until_cancelled, &inner);

	await_stage(1);
	pthread_cancel(thread);
	REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && stage == 2);
	sem_init(&posts, 0, 1);
	REQUIRE(pthread_join(start(cancel_self, NULL), &result) == 0 && result == PTHREAD_CANCELED);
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
}

MAIN_WITH_MODES(MODE(turns), MODE(readers), MODE(retake), MODE(chain), MODE(deadlock), MODE(many),
		MODE(barrier), MODE(tail_calls), MODE(semantics), MODE(unrelated_users),
		MODE(semaphore_lock), MODE(hang), MODE(channel))
