/* Ways of coming to run code that pass the usual start by. */
#include <dlfcn.h>
#include <pty.h>

#include "subject.h"

INLINED void enter(void *library)
{
	REQUIRE(library);
	((void (*)(long))dlsym(library, "entry"))(200);
}

static void deep_bind(void)
{
	enter(dlopen(operands[0], RTLD_NOW | RTLD_DEEPBIND));
}

static void new_namespace(void)
{
	enter(dlmopen(LM_ID_NEWLM, operands[0], RTLD_NOW));
}

COUNTED void doze(void)
{
	usleep(400000);
	NO_TAIL_CALL();
}

/* libc forks by itself here.  Prints the child's pid. */
static void on_a_terminal(void)
{
	int master;
	pid_t child = forkpty(&master, NULL, NULL, NULL);

	if (child < 0)
		_exit(CANNOT_RUN);
	if (child == 0) {
		doze();
		return;
	}
	REQUIRE(status_of(child) == 0);
	printf("%d\n", (int)child);
}

/* A bare name is a loss, which the child must not repeat. */
static void loses_then_forks(void)
{
	REQUIRE(dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_NOW));

	pid_t child = fork();

	REQUIRE(child == 0 || status_of(child) == 0);
}

static void works(void)
{
	call_leaf(1000);
	work(300);
}

MAIN_WITH_MODES(MODE(deep_bind), MODE(new_namespace), MODE(on_a_terminal), MODE(loses_then_forks),
		MODE(works))
