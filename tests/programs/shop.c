/* Something for every view of the page: phases, rivals for a CPU, an idle thread and inlined code.
 */
#include <libgmon.h>
#include <sched.h>

#include "subject.h"

#define MARKUP "<img src=x>"

static long orders;

INLINED void wrap(void)
{
	use_ms(40); /* </script><img src=x> & <!-- */
	call_leaf(7);
}

COUNTED void stock(void)
{
	work(80);
	call_leaf(1000);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
COUNTED void weigh(long depth)
{
	if (depth > 0)
		weigh(depth - 1);
	else
		work(20);
	NO_TAIL_CALL();
}

COUNTED void pack(void)
{
	wrap();
	weigh(3);
	NO_TAIL_CALL();
}

COUNTED void *packer(void *position)
{
	pthread_setname_np(pthread_self(), position ? "packer" : MARKUP);
	REPEAT(position ? orders : 1)
		pack();
	return NULL;
}

COUNTED void *porter(void *unused)
{
	pthread_setname_np(pthread_self(), "porter");
	for (;;)
		pause();
	return unused;
}

static void day(void)
{
	cpu_set_t one = { 0 };

	orders = number(0);
	CPU_SET(sched_getcpu(), &one);
	REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
	start_thread(porter, NULL);
	stock();
	gmon_mark("open " MARKUP);
	in_threads(2, packer);
	call_leaf(33);
	gmon_mark("closed");
	stock();
}

MAIN_WITH_MODES(MODE(day))
