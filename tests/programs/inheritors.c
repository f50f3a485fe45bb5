/* What the runtime must not hand on to a child, to a new program or to another library. */
#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

#include "subject.h"

static void new_program(void)
{
	use_ms(60);
	puts("the new program lives");
}

UNCOUNTED int hold_memory(void *unused)
{
	(void)unused;
	return usleep(200000);
}

/* A child that shares the memory keeps its mappings alive, and so a perf event. */
static void exec_while_shared(void)
{
	static _Alignas(16) char stack[65536];

	work(20);
	REQUIRE(clone(hold_memory, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL) > 0);
	execl(operands[0], operands[0], "new_program", NULL);
}

static atomic_bool is_done;

COUNTED void *keep_busy(void *library)
{
	while (!is_done) {
		free(calloc(1, 100));
		if (library)
			((void (*)(void))dlsym(library, "touch_tls"))();
	}
	return NULL;
}

static void forks_beside_a_thread(void)
{
	pthread_t busy =
		start_thread(keep_busy, operands[0] ? dlopen(operands[0], RTLD_NOW) : NULL);
	long whole = 0;

	REPEAT(20) {
		pid_t child = fork();

		if (child == 0) {
			alarm(20);
			work(5);
			_exit(5);
		}
		whole += status_of(child) == W_EXITCODE(5, 0);
	}
	is_done = true;
	pthread_join(busy, NULL);
	printf("%ld children ended well\n", whole);
}

#ifdef OWN_MALLOC
/* It knows nothing of fork(), so a child may find it locked. */
void *__libc_calloc(size_t count, size_t size);

void *calloc(size_t count, size_t size)
{
	static atomic_flag is_locked = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&is_locked))
		sched_yield();
	idle_loop(2000);

	void *block = __libc_calloc(count, size);

	atomic_flag_clear(&is_locked);
	return block;
}
#endif

static struct sigaction previous;

static void chain(int signal, siginfo_t *info, void *context)
{
	if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN)
		return;
	if (previous.sa_flags & SA_SIGINFO)
		previous.sa_sigaction(signal, info, context);
	else
		previous.sa_handler(signal);
}

static void chains_to_previous(void)
{
	struct sigaction action = { .sa_sigaction = chain, .sa_flags = SA_SIGINFO };

	REQUIRE(dlopen(operands[0], RTLD_NOW));
	REQUIRE(sigaction(SIGTERM, &action, &previous) == 0 && raise(SIGTERM) == 0);
	puts("survived");
}

MAIN_WITH_MODES(MODE(new_program), MODE(exec_while_shared), MODE(forks_beside_a_thread),
		MODE(chains_to_previous))
