/* OpenMP's teams.  Each mode prints the waits that it measured.  Tests look for the short comments.
 */
#include <omp.h>
#include <sys/mman.h>

#include "contention.h"

#define IS_FIRST (omp_get_thread_num() == 0)
#define now omp_get_wtime

COUNTED void make_slowly(double *began)
{
	await_stage(1);
	sleep_ms(150);
#pragma omp task /* long */
	*began = now(), stage = 2, await_stage(3), sleep_ms(250);
	await_stage(2);
	sleep_ms(100);
}

/* One thread waits at a barrier for a task to run, and then the other for that to end. */
static void tasks(void)
{
	double asked[2] = { 0 }, began = 0;

#pragma omp parallel num_threads(2)
	{
		if (IS_FIRST)
			make_slowly(&began);
		asked[omp_get_thread_num()] = now();
		stage = IS_FIRST ? 3 : 1;
	}
	printf("%f %f\n", began - asked[1], now() - asked[0]);
}

static double asked;

COUNTED void make_child(void)
{
#pragma omp task depend(out : asked) /* child */
	stage = 2, await_stage(3), sleep_ms(150);
	await_stage(2);
	asked = now();
	stage = 3;
}

COUNTED void wait_for_children(void)
{
	pthread_t self = pthread_self();

	if (IS("taskwait")) { /* NOLINT(bugprone-branch-clone): their pragmas differ */
		make_child();
#pragma omp taskwait
	} else if (IS("taskgroup")) {
#pragma omp taskgroup
		make_child();
	} else if (IS("depend")) {
		make_child();
#pragma omp task if (0) depend(in : asked)
		stage = 4;
	} else {
#pragma omp taskloop num_tasks(2) /* loop */
		for (int i = 0; i < 2; i++) {
			stage++;
			await_stage(3);
			pthread_equal(self, pthread_self()) ? (void)(asked = now()) : sleep_ms(150);
		}
	}
	printf("%f\n", now() - asked);
}

/* HOW.  The second thread runs the child.  In a taskwait, the third ends other tasks all the time.
 */
static void children(void)
{
#pragma omp parallel num_threads(3)
	if (IS_FIRST) {
		stage = 1;
		wait_for_children();
		stage = 5;
	} else if (omp_get_thread_num() == 2) {
		while (stage < 5) {
#pragma omp task if (0)
			usleep(10);
			if (!IS("taskwait"))
				await_stage(5);
		}
	}
}

COUNTED void write_in_order(int i)
{
	double began = now();

	stage += i;
#pragma omp ordered
	i ? (void)printf("%f ", now() - began) : (await_stage(1), sleep_ms(150));
	sleep_ms(1);
}

COUNTED void read_once(void)
{
	double began = now();
	int reader;

#pragma omp single copyprivate(reader)
	reader = omp_get_thread_num(), sleep_ms(150);
	if (reader != omp_get_thread_num())
		printf("%f\n", now() - began);
}

static void in_turn(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp for ordered schedule(static, 1)
		for (int i = 0; i < 2; i++)
			write_in_order(i);
		read_once();
	}
}

COUNTED void meet(void)
{
#pragma omp barrier
	sleep_ms(1);
}

COUNTED void come_late(void)
{
	await_stage(1);
#pragma omp parallel num_threads(2) /* inner */
	IS_FIRST ? (await_stage(2), sleep_ms(150)) : (void)(asked = now(), stage = 2);
	printf("%f ", now() - asked);
#pragma omp parallel if (0)
	meet();
	sleep_ms(100);
#pragma omp barrier
	sleep_ms(1);
}

/* The inner regions' barriers must not open the outer one. */
static void nested(void)
{
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
	if (IS_FIRST) {
		come_late();
	} else {
		double began = now();

		stage = 1;
#pragma omp barrier
		printf("%f\n", now() - began);
	}
}

static void cancelled(void)
{
#pragma omp parallel num_threads(2)
	{
		if (IS_FIRST) {
			await_stage(1);
			sleep_ms(150);
#pragma omp cancel parallel /* cancel */
		}
		asked = now();
		stage = 1;
#pragma omp barrier
		stage = 2;
	}
	printf("%f\n", now() - asked);
	REQUIRE(stage == 1);
}

void GOMP_atomic_start(void);
void GOMP_atomic_end(void);

/* As GCC does for a reduction of several variables. */
COUNTED void combine(bool is_first)
{
	await_stage(!is_first);
	asked = now();
	stage += !is_first;
	GOMP_atomic_start();
	is_first ? (stage = 1, await_stage(2), sleep_ms(150)) : (void)printf("%f\n", now() - asked);
	GOMP_atomic_end();
}

static void atomic(void)
{
#pragma omp parallel num_threads(2)
	combine(IS_FIRST);
}

static omp_lock_t door;

COUNTED void enter_ledger(void)
{
#pragma omp critical(ledger)
	{
		stage++;
		await_stage(2);
		omp_set_lock(&door);
		omp_unset_lock(&door);
	}
}

COUNTED void enter_door(void)
{
	omp_set_lock(&door);
	stage++;
	await_stage(2);
	enter_ledger();
	omp_unset_lock(&door);
}

/* A third thread presses Ctrl-C, so not every thread waits. */
static void deadlock(void)
{
	omp_init_lock(&door);
	REQUIRE(signal(SIGINT, SIG_DFL) != SIG_ERR);
#pragma omp parallel num_threads(3)
	if (omp_get_thread_num() == 2) {
		await_stage(2);
		sleep_ms(500);
		(void)raise(SIGINT);
	} else {
		IS_FIRST ? enter_ledger() : enter_door();
	}
}

static long fibonacci(long n)
{
	long a, b;

	if (n < 2)
		return n;
#pragma omp task shared(a)
	a = fibonacci(n - 1);
#pragma omp task shared(b) final(n < 5)
	b = fibonacci(n - 2);
#pragma omp taskwait
	return a + b;
}

/* The runtimes copy, align and write into a task's data. */
static void task_data(void)
{
	_Alignas(256) long cells[40] = { [39] = 7 };
	long sum = 0, loop_sum = 0;

	alarm(60);
#pragma omp parallel num_threads(3) reduction(task, + : sum)
#pragma omp single
	{
		for (int i = 0; i < 500; i++) {
#pragma omp task firstprivate(cells) in_reduction(+ : sum) untied
			sum += cells[39]++;
		}
#pragma omp taskloop reduction(+ : loop_sum) firstprivate(cells) grainsize(3)
		for (unsigned long long i = 1; i <= 100; i++)
			loop_sum += (long)i * cells[39];
#if defined __clang__ || __GNUC__ >= 11
		omp_event_handle_t event = 0;

#pragma omp task detach(event)
		omp_fulfill_event(event);
#endif
		REQUIRE(fibonacci(16) == 987);
	}
	REQUIRE(sum == 3500 && loop_sum == 35350);
}

bool GOMP_cancel(int which, bool is_wanted);
void GOMP_taskwait(void);

/* A call with few arguments has the caller's variables where more would be.  Here they are
 * read-only. */
static void few_arguments(void)
{
#ifdef __x86_64__
	enum { SIZE = 1 << 18 };
	void *const functions[] = { syscall, GOMP_cancel, GOMP_taskwait };
	char *stack = mmap(NULL, 2L * SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(mprotect(stack, SIZE, PROT_READ | PROT_WRITE) == 0);
	for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
		void *function = functions[i];
		char *top = stack + SIZE;

		__asm__ volatile(
			"xchg %%rsp, %1; mov %2, %%edi; xor %%esi, %%esi; call *%0; xchg %%rsp, %1"
			: "+a"(function), "+b"(top)
			: "i"(SYS_getpid)
			: "rdi", "rsi", "rdx", "rcx", "r8", "r9", "r10", "r11", "memory", "cc");
	}
#endif
}

static volatile long steps;

/* Nearly all in the function itself. */
#define PART(name)                                                                                 \
	COUNTED void name(long ms)                                                                 \
	{                                                                                          \
		long until = microseconds_on(CLOCK_THREAD_CPUTIME_ID) + ms * 1000;                 \
                                                                                                   \
		while (microseconds_on(CLOCK_THREAD_CPUTIME_ID) < until)                           \
			for (int i = 0; i < 20000; i++)                                            \
				steps = __LINE__;                                                  \
	}
PART(early_part)
PART(first_part)
PART(second_part)

/* KIND of barrier.  The late thread's sleep has no samples. */
static void late(void)
{
	pthread_barrier_t meeting;

	pthread_barrier_init(&meeting, NULL, 2);
#pragma omp parallel num_threads(2)
	{
		if (IS_FIRST) {
			early_part(50);
			stage = 1;
			await_stage(2);
			first_part(200);
			sleep_ms(100);
			second_part(100);
		} else {
			await_stage(1);
			asked = now();
			stage = 2;
		}
		if (IS("posix"))
			pthread_barrier_wait(&meeting);
	}
	printf("%f\n", now() - asked);
}

MAIN_WITH_MODES(MODE(tasks), MODE(children), MODE(in_turn), MODE(nested), MODE(cancelled),
		MODE(atomic), MODE(few_arguments), MODE(deadlock), MODE(task_data), MODE(late))
