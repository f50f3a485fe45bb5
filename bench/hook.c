/* Two hooks to compare with.  -DCOUNTING counts every call, slowly; else it is the floor. */
#include <stdio.h>

#ifdef COUNTING
static unsigned long calls __attribute__((used));

__attribute__((destructor)) static void say_calls(void)
{
	printf("%lu\n", calls);
}
#define WORK "lock incq calls(%rip)\n"
#else
#define WORK ""
#endif

__asm__(".text\n.balign 64\n.globl mcount\n.hidden mcount\nmcount:\n" WORK "ret\n");
