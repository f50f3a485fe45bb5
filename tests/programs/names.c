/* Functions that compilers rename, tail calls, and a name that is hard to keep as text. */
#include "subject.h"

COUNTED void hostile(void) __asm__("\"</script><b>x;y\"");

COUNTED void hostile(void)
{
	use_ms(100);
}

/* As gcc would name a clone, which gprof then takes for part of the function before it. */
COUNTED void cloned(void) __asm__("solve.isra.0");

COUNTED void cloned(void)
{
	use_ms(300);
}

COUNTED void last_link(void)
{
	NO_TAIL_CALL();
}

COUNTED void middle_link(void)
{
	last_link();
}

COUNTED void first_link(void)
{
	middle_link();
}

int main(void)
{
	pthread_setname_np(pthread_self(), "../\033[1m\"<i>\377");
	hostile();
	cloned();
	REPEAT(50)
		first_link();
	return 0;
}
