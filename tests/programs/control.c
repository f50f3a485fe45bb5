/* Programs that steer the profiler, through glibc's functions and through libgmon.h. */
#include <libgmon.h>
#include <stdint.h>
#include <sys/gmon.h>
#include <sys/profil.h>
#include <sys/time.h>

#include "subject.h"

extern char __executable_start[], etext[];
void moncontrol(int mode);
int __profile_frequency(void);

COUNTED void unseen(void)
{
	use_ms(200);
}

COUNTED void *call_leaf_in_thread(void *unused)
{
	call_leaf(500);
	return unused;
}

static void switched(void)
{
	call_leaf(10);
	moncontrol(0);
	moncontrol(0);
	in_threads(2, call_leaf_in_thread);
	unseen();
	moncontrol(1);
	call_leaf(20);
	work(300);
}

INLINED void start_by_hand(void)
{
	monstartup((uintptr_t)__executable_start, (uintptr_t)etext);
}

/* For a link without -pg, where nothing starts or ends by itself. */
static void by_hand(void)
{
	call_leaf(1);
	start_by_hand();
	call_leaf(20);
	start_by_hand();
	_mcleanup();
	call_leaf(300);
	_mcleanup();
	REQUIRE(rename("gmon.out", "first.out") == 0);
	start_by_hand();
	call_leaf(4000);
	_mcleanup();
	REQUIRE(rename("gmon.out", "second.out") == 0);
	start_by_hand();
}

COUNTED void *work_in_thread(void *unused)
{
	work(300);
	return unused;
}

static uint16_t narrow[1 << 19];
static uint32_t wide[1 << 18], elsewhere;

static void profil_buffer(void)
{
	unsigned short *volatile none = NULL;
	long ticks = 0;

	REQUIRE(profil(narrow, sizeof narrow, (size_t)__executable_start, 65536) == 0);
	in_threads(2, work_in_thread);
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): that is how it is stopped */
	REQUIRE(profil(none, 0, 0, 0) == 0);
	unseen();
	for (size_t i = 0; i < 256; i++)
		ticks += narrow[((size_t)work - (size_t)__executable_start) / 2 + i];
	printf("%f\n", (double)ticks / __profile_frequency());
}

static void sprofil_regions(void)
{
	struct prof regions[] = { { wide, sizeof wide, (size_t)__executable_start, 65536 },
				  { &elsewhere, sizeof elsewhere, 0, 2 } };
	struct timeval tick;
	long inside = 0;

	REQUIRE(sprofil(regions, 2, &tick, PROF_UINT) == 0);
	work(400);
	FOR_CPU_US(300000)
	REPEAT(50)
		snprintf((char *)narrow, 64, "%e", 1.1 * (double)left);
	REQUIRE(sprofil(NULL, 0, NULL, 0) == 0);
	for (size_t i = 0; i < COUNT_OF(wide); i++)
		inside += wide[i];
	printf("%f %f\n", (double)(inside * tick.tv_usec) / 1e6,
	       (double)(elsewhere * tick.tv_usec) / 1e6);
}

static void dump_and_reset(void)
{
	in_threads(2, call_leaf_in_thread);
	call_leaf(7);
	unseen();
	REQUIRE(gmon_dump("first.out") == 0);
	REQUIRE(gmon_dump("no/such/place") == -1 && errno == ENOENT);
	gmon_reset();
	call_leaf(30);
}

static void paused(void)
{
	gmon_resume();
	call_leaf(1);
	gmon_pause();
	gmon_pause();
	in_threads(1, call_leaf_in_thread);
	gmon_resume();
	call_leaf(20);
	unseen();
	gmon_resume();
	call_leaf(3);
}

#define RIVAL(name)                                                                                \
	COUNTED void name(void)                                                                    \
	{                                                                                          \
		NO_TAIL_CALL();                                                                    \
	}

RIVAL(first_rival)
RIVAL(second_rival)
RIVAL(third_rival)
RIVAL(fourth_rival)

/* One call site, so that its callees compete for slots in the hot table. */
COUNTED void call_rivals(long times)
{
	static void (*volatile rivals[])(void) = { first_rival, second_rival, third_rival,
						   fourth_rival };

	for (volatile size_t i = 0; i < COUNT_OF(rivals); i++)
		REPEAT(times << 3 * i)
			rivals[i]();
}

static void busy(void)
{
	call_rivals(1000);
	moncontrol(0);
	call_rivals(20);
	moncontrol(1);
	call_rivals(300);
	gmon_pause();
	call_rivals(40);
	gmon_resume();
	call_rivals(5);

	pid_t child = fork();

	if (child == 0) {
		call_rivals(600);
		exit(gmon_dump("child.out"));
	}
	REQUIRE(status_of(child) == 0);
}

static void unprofiled(void)
{
	gmon_pause();
	gmon_resume();
	gmon_reset();
	gmon_mark(NULL);
	REQUIRE(gmon_dump(NULL) == -1 && errno == ENOTSUP);
}

MAIN_WITH_MODES(MODE(switched), MODE(by_hand), MODE(profil_buffer), MODE(sprofil_regions),
		MODE(dump_and_reset), MODE(paused), MODE(busy), MODE(unprofiled))
