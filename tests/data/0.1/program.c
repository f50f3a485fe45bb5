/*
 * A program as it could be written against release 0.1, with that release's declarations repeated,
 * so that a change to one is an error.  It calls every function, and this file never changes.
 */
#include <libgmon.h>
#include <stdint.h>
#include <sys/gmon.h>
#include <sys/profil.h>
#include <sys/time.h>

#include "../../programs/subject.h"

// NOLINTBEGIN(readability-redundant-declaration)
int gmon_dump(const char *path);
void gmon_reset(void);
void gmon_pause(void);
void gmon_resume(void);
void gmon_mark(const char *label);
// NOLINTEND(readability-redundant-declaration)
void moncontrol(int mode);
int __profile_frequency(void);
extern char __executable_start[], etext[];

INLINED long sum_of(const uint16_t *bins, size_t count)
{
	long sum = 0;

	while (count > 0)
		sum += bins[--count];
	return sum;
}

/* Leaves 30 calls of leaf in dumped.out, 530 in first.out and 6,000 in gmon.out. */
static void functions(void)
{
	static uint16_t bins[2][1 << 16];
	unsigned short *volatile none = NULL;
	struct prof region = { bins[1], sizeof bins[1], (size_t)__executable_start, 65536 };

	call_leaf(1);
	gmon_reset();
	call_leaf(30);
	gmon_pause();
	call_leaf(2);
	gmon_resume();
	gmon_mark("dumping");
	REQUIRE(gmon_dump("dumped.out") == 0);
	moncontrol(0);
	call_leaf(4);
	moncontrol(1);
	call_leaf(500);
	_mcleanup();
	REQUIRE(rename("gmon.out", "first.out") == 0);
	monstartup((uintptr_t)__executable_start, (uintptr_t)etext);
	call_leaf(6000);
	REQUIRE(profil(bins[0], sizeof bins[0], (size_t)__executable_start, 65536) == 0);
	work(100);
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): that is how it is stopped */
	REQUIRE(profil(none, 0, 0, 0) == 0);
	REQUIRE(sprofil(&region, 1, NULL, PROF_USHORT) == 0);
	work(100);
	REQUIRE(sprofil(NULL, 0, NULL, 0) == 0);
	for (int i = 0; i < 2; i++)
		printf("%f\n", (double)sum_of(bins[i], COUNT_OF(bins[i])) / __profile_frequency());
}

COUNTED void *solve(void *unused)
{
	pthread_setname_np(pthread_self(), "solver");
	gmon_mark("frame");
	call_leaf(700);
	work(40);
	return unused;
}

COUNTED void doze(void)
{
	usleep(100000);
	NO_TAIL_CALL();
}

/* Two threads share one CPU, so that each is preempted.  Prints its pid. */
static void two_threads(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);

	pthread_t solver = start_thread(solve, NULL);

	call_leaf(20);
	work(40);
	pthread_join(solver, NULL);
	doze();
	printf("%d\n", getpid());
}

COUNTED void in_library(void)
{
	char text[64];

	FOR_CPU_US(100000)
	REPEAT(200)
		snprintf(text, sizeof text, "%e", 1.1 * (double)left);
}

static void killed(void)
{
	call_leaf(8);
	while (access("gmon.out", F_OK) != 0)
		usleep(1000);
	usleep(50000);
	raise(SIGKILL);
}

MAIN_WITH_MODES(MODE(functions), MODE(two_threads), MODE(in_library), MODE(killed))
