/*
 * walker MODE: samples its own stack with the unwinder, and prints how many walks reached the
 * outermost frame through the true callers, how many were cut short, and how many went wrong.
 */
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include "profil/unwind/unwind.h"
#include "subject.h"

void bare_leaf(long rounds);
void nested(long rounds);
void brief_calls(long rounds);
void calls_back(long rounds, void (*function)(long));

enum { ROUNDS = 200000, SAMPLES = 300 };

static volatile long whole, cut_short, wrong;
static volatile bool is_watching;
static void *volatile outer_return, *volatile outermost_return;

/* The samples that count are those below watched(), whose two return addresses are known. */
static void on_alarm(int signal, siginfo_t *info, void *context)
{
	static struct unwind unwind;
	uintptr_t previous[2] = { 0 }, callers_seen = 0;

	(void)signal, (void)info;
	unwind_start_at_signal(&unwind, context);
	for (int depth = 0; is_watching && depth < 100; depth++) {
		extern const char __start_watched_code[], __stop_watched_code[];

		if (unwind.address + 1 == (uintptr_t)outermost_return)
			callers_seen =
				previous[0] + 1 == (uintptr_t)outer_return &&
						previous[1] >= (uintptr_t)__start_watched_code &&
						previous[1] < (uintptr_t)__stop_watched_code
					? 1
					: 2;
		previous[1] = previous[0];
		previous[0] = unwind.address;
		if (!unwind_step(&unwind)) {
			whole += callers_seen == 1 && unwind.is_whole;
			cut_short += callers_seen != 2 && !unwind.is_whole;
			wrong += callers_seen == 2 || (callers_seen == 0 && unwind.is_whole);
			break;
		}
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 150 }, NULL);
}

COUNTED void spin_here(long rounds)
{
	idle_loop(rounds);
}

#if defined __aarch64__ && !defined __clang__
#pragma GCC push_options
#pragma GCC target("+sve")
#include <arm_sve.h>

/* The size of its frame depends on the vector length. */
COUNTED void spin_with_vectors(long rounds)
{
	volatile svint64_t vector = svdup_s64(rounds);

	idle_loop(svaddv_s64(svptrue_pat_b64(SV_VL1), vector));
}
#pragma GCC pop_options
#define HAS_VECTORS() (getauxval(AT_HWCAP) & HWCAP_SVE)
#else
#define spin_with_vectors(rounds) abort()
#define HAS_VECTORS() false
#endif

/* Calls its second argument from a frame with a frame pointer. */
#ifdef __x86_64__
static const uint8_t machine_code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd6, 0x5d, 0xc3 };
#else
static const uint32_t machine_code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0020, 0xa8c17bfd,
					 0xd65f03c0 };
#endif

static void (*generated)(long rounds, void (*function)(long));
static void (*volatile by_pointer)(long);

__attribute__((section("watched_code"))) COUNTED void watched(char how)
{
	outer_return = __builtin_return_address(0);
	is_watching = true;
	while (whole + cut_short + wrong < SAMPLES) {
		if (how == 'l')
			bare_leaf(ROUNDS);
		else if (how == 'n')
			nested(ROUNDS);
		else if (how == 'b')
			brief_calls(ROUNDS);
		else if (how == 'c')
			calls_back(ROUNDS, spin_here);
		else if (how == 'g')
			generated(ROUNDS, spin_here);
		else if (how == 'p')
			by_pointer(ROUNDS);
		else if (how == 'v')
			spin_with_vectors(ROUNDS);
		else
			spin_here(ROUNDS);
	}
	is_watching = false;
}

COUNTED void outer(char how)
{
	outermost_return = __builtin_return_address(0);
	watched(how);
	NO_TAIL_CALL();
}

static char *mode;

static void outermost(void)
{
	outer(mode[0]);
	NO_TAIL_CALL();
}

static void *in_thread(void *mask)
{
	pthread_sigmask(SIG_UNBLOCK, mask, NULL);
	outermost();
	return NULL;
}

static void in_coroutine(void)
{
	static char stack[1 << 18];
	static ucontext_t here, there;

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
	there.uc_link = &here;
	makecontext(&there, outermost, 0);
	swapcontext(&here, &there);
}

static void generate(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(page != MAP_FAILED);
	memcpy(page + 64, machine_code, sizeof machine_code);
	__builtin___clear_cache(page, page + 4096);
	generated = (void (*)(long, void (*)(long)))(page + 64);
}

static void walk(char **arguments)
{
	sigset_t alarms;

	mode = arguments[1];
	by_pointer = strcmp(mode, "pointer-to-leaf") == 0 ? bare_leaf : nested;
	if (strcmp(mode, "vectors") == 0 && !HAS_VECTORS())
		exit(CANNOT_RUN);
	generate();
	sigaction(SIGALRM, &(struct sigaction){ .sa_sigaction = on_alarm, .sa_flags = SA_SIGINFO },
		  NULL);
	raise(SIGALRM);
	if (strcmp(mode, "thread") == 0) {
		sigemptyset(&alarms);
		sigaddset(&alarms, SIGALRM);
		pthread_sigmask(SIG_BLOCK, &alarms, NULL);
		pthread_join(start_thread(in_thread, &alarms), NULL);
	} else if (strcmp(mode, "makecontext") == 0) {
		in_coroutine();
	} else {
		outermost();
	}
	printf("%ld %ld %ld\n", whole, cut_short, wrong);
	exit(0);
}

/* The loader calls this, before any library's constructor. */
static void before_main(int count, char **arguments)
{
	if (count == 2 && strcmp(arguments[1], "start-up") == 0)
		walk(arguments);
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(int,
									    char **) = before_main;

int main(int count, char **arguments)
{
	REQUIRE(count == 2);
	walk(arguments);
}
