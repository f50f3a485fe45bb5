/* coroutines THREADS COROUTINES STACK-BYTES TURNS LOOPS: each turn is one step and one switch. */
#include <sys/mman.h>
#include <ucontext.h>

#include "subject.h"

enum { MOST_COROUTINES = 128 };

static long coroutines, stack_size, turns, loops;
static __thread ucontext_t scheduler, contexts[MOST_COROUTINES];

COUNTED void step(long count)
{
	idle_loop(count);
}

COUNTED void coroutine(int own)
{
	for (long turn = 0; turn < turns; turn++) {
		step(loops);
		swapcontext(&contexts[own], &scheduler);
	}
}

/* With a guard page right below it, so that any overflow is a crash. */
UNCOUNTED void *make_stack(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, page + (size_t)stack_size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(pages != MAP_FAILED && mprotect(pages, page, PROT_NONE) == 0);
	return pages + page;
}

UNCOUNTED void make_coroutine(int which)
{
	getcontext(&contexts[which]);
	contexts[which].uc_stack =
		(stack_t){ .ss_sp = make_stack(), .ss_size = (size_t)stack_size };
	sigfillset(&contexts[which].uc_sigmask);
	makecontext(&contexts[which], (void (*)(void))coroutine, 1, which);
}

/* Uncounted, so that the thread's very first call is made on a small stack. */
UNCOUNTED void *schedule(void *unused)
{
	for (int i = 0; i < coroutines; i++)
		make_coroutine(i);
	for (long i = 0; i < turns * coroutines; i++)
		swapcontext(&scheduler, &contexts[i % coroutines]);
	return unused;
}

int main(int count, char **arguments)
{
	operands = arguments + 1;
	REQUIRE(count == 6);
	coroutines = number(1);
	stack_size = number(2);
	turns = number(3);
	loops = number(4);
	in_threads(number(0), schedule);
	printf("%.3f\n", (double)microseconds_on(CLOCK_PROCESS_CPUTIME_ID) / 1e6);
	return 0;
}
