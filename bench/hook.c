/* Two hooks to compare with.  -DCOUNTING counts every call, slowly; else it is the floor,
 * which -DEXPORTED makes fit to preload. */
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

#ifdef EXPORTED
#define VISIBILITY ".type mcount, %function\n"
#else
#define VISIBILITY ".hidden mcount\n"
#endif

__asm__(".text\n.balign 64\n.globl mcount\n" VISIBILITY "mcount:\n" WORK "ret\n");
