/* Threads that compete for one CPU. */
#include <libgmon.h>
#include <sched.h>
#include <sys/resource.h>

#include "subject.h"

static int cpu;

INLINED void move_to(int which)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(which, &only);
	REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);
}

/* Prints the CPU, and the kernel's own counts for the calling thread. */
INLINED void print_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	printf("%d %ld %ld\n", cpu, usage.ru_nivcsw, usage.ru_nvcsw);
	fflush(stdout);
}

COUNTED void *victim_or_bully(void *is_bully)
{
	pthread_setname_np(pthread_self(), is_bully ? "bully" : "victim");
	if (is_bully) {
		work(500);
		return NULL;
	}
	REPEAT(20) {
		gmon_mark("frame");
		work(15);
		usleep(200);
	}
	print_switches();
	return NULL;
}

/* With an operand, it ends by that signal. */
static void rivals(void)
{
	move_to(cpu = sched_getcpu());
	in_threads(2, victim_or_bully);
	if (operands[0])
		raise((int)number(0));
}

static void alone_on(void)
{
	move_to(cpu = (int)number(0));
	victim_or_bully(NULL);
}

static void wanders(void)
{
	cpu_set_t allowed;

	sched_getaffinity(0, sizeof allowed, &allowed);
	if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed))
		_exit(CANNOT_RUN);
	REPEAT(30) {
		move_to((int)left % 2);
		use_ms(5);
	}
}

COUNTED void *keep_yielding(void *unused)
{
	REPEAT(number(0) / 2)
		sched_yield();
	print_switches();
	return unused;
}

static void yields(void)
{
	move_to(cpu = sched_getcpu());
	in_threads(2, keep_yielding);
}

COUNTED void *hog(void *unused)
{
	pthread_setname_np(pthread_self(), "bully");
	work(400);
	return unused;
}

/* At the lowest priority, so that each wake-up has to wait for the bully. */
static void wakes_late(void)
{
	move_to(sched_getcpu());

	pthread_t bully = start_thread(hog, NULL);

	REQUIRE(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }) == 0);
	REPEAT(5)
		usleep(25000);
	pthread_join(bully, NULL);
}

static void many_marks(void)
{
	REPEAT(200000)
		gmon_mark("a label that is longer than the room that there is for it");
}

MAIN_WITH_MODES(MODE(rivals), MODE(alone_on), MODE(wanders), MODE(yields), MODE(wakes_late),
		MODE(many_marks))
