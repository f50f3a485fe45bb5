/* Functions to time.  Each mode checks that they still do what they did. */
#include <complex.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdarg.h>
#include <ucontext.h>
#include <unwind.h>

#include "subject.h"

void state_after(unsigned long flags, unsigned long *seen);
void calls_from_everywhere(void);
void crowded(void);

static volatile long sink;

COUNTED long target(long n)
{
	return sink = n + 1;
}

COUNTED long jumps_to_target(long n)
{
	return target(n + 1);
}

COUNTED long untimed_jumper(long n)
{
	return target(n + 2);
}

COUNTED long recurses(long depth)
{
	const long below = depth ? recurses(depth - 1) : 0;

	return sink = below + 1;
}

COUNTED long pong(long left);

COUNTED long ping(long left)
{
	return left ? pong(left - 1) : 7;
}

COUNTED long pong(long left)
{
	return ping(left);
}

COUNTED void on_signal(int signal)
{
	sink = signal;
}

COUNTED void *in_thread(void *argument)
{
	REPEAT(1000)
		target(0);
	return argument;
}

static void ways(void)
{
	long (*volatile hidden)(long) = target;

	REPEAT(100)
		REQUIRE(target(1) + hidden(1) + jumps_to_target(1) + untimed_jumper(1) == 11);
	REQUIRE(recurses(49) == 50);
	REQUIRE(ping(20000) == 7);
	signal(SIGUSR1, on_signal);
	REPEAT(5)
		raise(SIGUSR1);
	in_threads(4, in_thread);
}

typedef float four_floats __attribute__((vector_size(16)));

struct pair {
	double x, y;
};

COUNTED long double complex gives_x87(long double x)
{
	return x + 2 * x * I;
}

COUNTED __int128 gives_two_words(long n)
{
	return (__int128)n << 64 | 3;
}

COUNTED struct pair gives_pair(double x, double y)
{
	return (struct pair){ y, x };
}

COUNTED four_floats gives_vector(four_floats x)
{
	return x * x;
}

COUNTED double gives_sum(int count, ...)
{
	va_list terms;
	double sum = 0;

	va_start(terms, count);
	REPEAT(count)
		sum += va_arg(terms, double) * (double)va_arg(terms, long);
	va_end(terms);
	return sum;
}

COUNTED int gives_errno(void)
{
	return close(-1);
}

static void results(void)
{
	enum { STATUS_FLAGS = 0x8d5, REGISTERS = 9 };
	unsigned long seen[REGISTERS + 1];

	REQUIRE(gives_x87(1.5L) == 1.5L + 3 * I);
	REQUIRE(gives_two_words(5) == ((__int128)5 << 64 | 3));
	REQUIRE(gives_pair(1, 2).x == 2 && gives_pair(1, 2).y == 1);
	REQUIRE(gives_vector((four_floats){ 1, 2, 3, 4 })[3] == 16);
	REQUIRE(gives_sum(9, 1., 1L, 2., 2L, 3., 3L, 4., 4L, 5., 5L, 6., 6L, 7., 7L, 8., 8L, 9.,
			  9L) == 285);
	REQUIRE(gives_errno() == -1 && errno == EBADF);
	for (unsigned long flags = STATUS_FLAGS; flags; flags = (flags - 1) & STATUS_FLAGS) {
		state_after(flags, seen);
		for (unsigned long i = 0; i < REGISTERS; i++)
			REQUIRE(seen[i] == 100 + i);
		REQUIRE((seen[REGISTERS] & STATUS_FLAGS) == flags);
	}
}

static void print_place(const void *address)
{
	Dl_info place;

	REQUIRE(dladdr(address, &place));
	printf("%s+%tx\n", basename(place.dli_fname), (char *)address - (char *)place.dli_fbase);
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *context, void *argument)
{
	(void)argument;
	if (_Unwind_GetIP(context))
		print_place((void *)_Unwind_GetIP(context));
	return _URC_NO_REASON;
}

COUNTED void prints_stack(void)
{
	void *frames[32];

	for (int size = 2; size <= 32; size += 30)
		for (int i = 0, depth = backtrace(frames, size); i < depth; i++)
			print_place(frames[i]);
	_Unwind_Backtrace(print_frame, NULL);
	NO_TAIL_CALL();
}

COUNTED void jumps_to_printer(void)
{
	prints_stack();
}

COUNTED void calls_printer(void)
{
	jumps_to_printer();
	NO_TAIL_CALL();
}

COUNTED void *gives_caller(void)
{
	return __builtin_return_address(0);
}

COUNTED void *looks_up(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

static void stacks(void)
{
	calls_printer();
	print_place(gives_caller());
	print_place(looks_up("pthread_create"));
}

static ucontext_t coroutine, resumer;

COUNTED long yields(long n)
{
	swapcontext(&coroutine, &resumer);
	return n + 1;
}

COUNTED void on_own_stack(void)
{
	REPEAT(20)
		REQUIRE(yields(left) == left + 1);
}

static void *resume(void *argument)
{
	swapcontext(&resumer, &coroutine);
	return argument;
}

/* Each call ends in another thread, after the one in which it began is gone. */
static void coroutines(void)
{
	static char stack[4096];

	/* Bound now, since the loader needs more stack than that. */
	getcontext(&coroutine);
	swapcontext(&coroutine, &coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
	coroutine.uc_link = &resumer;
	makecontext(&coroutine, on_own_stack, 0);
	REPEAT(21)
		in_threads(1, resume);
}

/* As Python's greenlets do, these take turns on one stack, which is copied out and in. */
static struct copied {
	ucontext_t context;
	char stack[16384];
} copies[4];
static char shared_stack[sizeof copies->stack];

COUNTED long suspends(struct copied *own)
{
	swapcontext(&own->context, &resumer);
	return own - copies;
}

static void on_copied_stack(int number)
{
	REQUIRE(suspends(&copies[number]) == number);
}

/* This one keeps nothing of its own in a register. */
static void on_copied_stack_alike(int number)
{
	suspends(&copies[number]);
	NO_TAIL_CALL();
}

static void switch_to(struct copied *copy)
{
	memcpy(shared_stack, copy->stack, sizeof shared_stack);
	swapcontext(&resumer, &copy->context);
	memcpy(copy->stack, shared_stack, sizeof shared_stack);
}

/* Each call takes over 20 ms, but one begins just before another ends. */
static void overlap_calls(void (*body)(int))
{
	for (int i = 0; i < 4; i++) {
		ucontext_t *context = &copies[i].context;

		*context = coroutine;
		context->uc_stack =
			(stack_t){ .ss_sp = shared_stack, .ss_size = sizeof shared_stack };
		context->uc_link = &resumer;
		makecontext(context, (void (*)(void))body, 1, i);
		memcpy(copies[i].stack, shared_stack, sizeof shared_stack);
	}
	for (int i = 0; i < 5; i++) {
		if (i < 4)
			switch_to(&copies[i]);
		if (i > 0)
			switch_to(&copies[i - 1]);
		usleep(21000);
	}
}

static void copied_stacks(void)
{
	getcontext(&coroutine);
	overlap_calls(on_copied_stack);
	overlap_calls(on_copied_stack_alike);
}

COUNTED pid_t splits(void)
{
	const pid_t child = fork();

	NO_TAIL_CALL();
	return child;
}

static void forks(void)
{
	const pid_t child = splits();

	REPEAT(child ? 20 : 3)
		target(0);
	if (child)
		REQUIRE(status_of(child) == 0);
}

void crowded(void)
{
	sink++;
}

static void crowd(void)
{
	calls_from_everywhere();
	REQUIRE(sink == 10000);
}

__attribute__((target_clones("avx2", "default"))) static long chosen(long n)
{
	return sink = n;
}

INLINED void always_inlined(void)
{
	sink++;
}

__attribute__((noinline)) static long cloned(long unused, long n)
{
	(void)unused;
	return sink = n;
}

static void names(void)
{
	REPEAT(10) {
		chosen(left);
		always_inlined();
		cloned(0, left);
		sink = getppid();
	}
}

static void plugin(void)
{
	REPEAT(2) {
		void *library = dlopen("./libplugin.so", RTLD_NOW);

		REQUIRE(library && !dlerror());
		((void (*)(long))dlsym(library, "entry"))(0);
		dlclose(library);
	}
}

COUNTED void naps(void)
{
	usleep(200000);
	NO_TAIL_CALL();
}

static void waits(void)
{
	naps();
	work(200);
	NO_TAIL_CALL();
}

static void descends(void)
{
	REQUIRE(recurses(20000) == 20001);
}

COUNTED long inner(long n)
{
	return sink = n;
}

COUNTED long outer(long n)
{
	if (n < 40)
		usleep(2000);
	return sink = inner(n) + 1;
}

/* The first calls of the outer one are slow, so it wants fewer readings than the inner one. */
static void nests(void)
{
	for (long i = 0; i < 2000; i++) {
		for (int j = 0; j < 2000; j++)
			sink = j;
		outer(i);
	}
}

static void *returns(void *argument)
{
	return argument;
}

static void uses_libc(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	REPEAT(3)
		REQUIRE(!pthread_create(&thread, &attributes, returns, NULL) &&
			!pthread_join(thread, NULL));
	REPEAT(2)
		clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){ .tv_nsec = 1000 }, NULL);
	dlopen("libm.so.6", RTLD_NOW);
}

MAIN_WITH_MODES(MODE(descends), MODE(nests), MODE(uses_libc), MODE(ways), MODE(results),
		MODE(stacks), MODE(coroutines), MODE(copied_stacks), MODE(forks), MODE(crowd),
		MODE(names), MODE(plugin), MODE(waits))
