/* What only gcc makes: nested functions, and an ifunc resolver, which runs before anything else. */
#include "subject.h"

COUNTED void chosen(void)
{
	NO_TAIL_CALL();
}

COUNTED void (*resolve(void))(void)
{
	return chosen;
}

void dispatched(void) __attribute__((ifunc("resolve")));

COUNTED long outer(long base)
{
	long sum = 0;
#ifndef __clang__
	__attribute__((noipa)) void nested(long step)
	{
		sum += base + step;
	}

	REPEAT(100)
		nested(left);
#endif
	return sum + base;
}

int main(void)
{
	dispatched();
	return outer(1) != 5151;
}
