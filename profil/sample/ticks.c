#include "profil/sample/ticks.h"

#include <sys/resource.h>

#include "base/os/clock.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "frame.h"

enum { LONG_CALL_TICKS = 4 };

static int64_t whole_ticks(int64_t moved)
{
	return moved > 0 ? (moved + settings.tick_ns / 2) / settings.tick_ns * settings.tick_ns : 0;
}

/*
 * A tick that hits user code signals at once, which shows when ticks come.  One that hits the
 * kernel signals when the call ends.  Returns for how long the thread has run since, up to MOST_NS.
 */
static int64_t delay_of_signal(struct last_tick *last, bool hit_kernel, int64_t wall_ns,
			       int64_t most_ns)
{
	const int64_t tick = settings.tick_ns;

	if (!hit_kernel)
		last->phase_ns = wall_ns % tick / LONGEST_DELIVERY_NS * LONGEST_DELIVERY_NS;

	int64_t delay = (wall_ns + tick - last->phase_ns) % tick;

	return hit_kernel ? between(0, most_ns, delay) : delay;
}

void ticks_start(struct last_tick *last, pid_t tid)
{
	last->user_ticks_ns = clock_read_thread(tid, THREAD_USER_TICKS);
	last->ticks_ns = clock_read_thread(tid, THREAD_TICKS);
}

/*
 * On a nohz_full CPU these clocks are measured, and move between ticks.  Any thread may have run
 * there, so from then on only the code before the signal says where a tick hit.
 */
static bool clocks_count_ticks(int64_t moved_ns, int64_t ticks_ns)
{
	static atomic_bool are_measured;

	if (!are_measured && moved_ns % settings.tick_ns) {
		int64_t more = clock_read_thread(0, THREAD_TICKS) - ticks_ns;

		if (more > 0 && more < LONGEST_DELIVERY_NS &&
		    clock_read_thread(0, THREAD_TICKS) != ticks_ns + more)
			are_measured = true;
	}
	return !are_measured;
}

struct stretch ticks_read(struct last_tick *last, int64_t cpu_ns, int64_t wall_ns,
			  struct peek *peek, uintptr_t pc)
{
	const int64_t tick = settings.tick_ns;
	int64_t user_ticks = clock_read_thread(0, THREAD_USER_TICKS);
	int64_t ticks = clock_read_thread(0, THREAD_TICKS);
	int64_t all = whole_ticks(ticks - last->ticks_ns);
	int64_t user = whole_ticks(user_ticks - last->user_ticks_ns);
	struct stretch stretch = { .user_ns = all ? user : tick, .kernel_ns = most(all - user, 0) };
	struct rusage usage = { 0 };

	SYS(getrusage, RUSAGE_THREAD, &usage);
	if (!clocks_count_ticks(ticks - last->ticks_ns, ticks)) {
		bool hit_kernel = frame_follows_system_call(peek, pc);
		int64_t user_moved = user_ticks - last->user_ticks_ns;

		/* A little kernel time may be that of many short calls, which no tick hit. */
		all = hit_kernel && stretch.kernel_ns > LONG_CALL_TICKS * tick ? stretch.kernel_ns
									       : tick;
		stretch = (struct stretch){ .user_ns = hit_kernel ? 0 : tick,
					    .kernel_ns = hit_kernel ? all : 0,
					    .is_measured = true,
					    .measured_kernel_ns =
						    ticks - last->ticks_ns - user_moved };
	}
	stretch.has_faults = usage.ru_minflt + usage.ru_majflt != last->faults;
	cpu_ns -= delay_of_signal(last, stretch.kernel_ns, wall_ns, cpu_ns - last->cpu_ns - all);
	stretch.cpu_ns = most(cpu_ns - last->cpu_ns, 0);
	stretch.sleeps = usage.ru_nvcsw - last->sleeps;
	stretch.preemptions = usage.ru_nvcsw + usage.ru_nivcsw - last->switches - stretch.sleeps;
	last->cpu_ns += stretch.cpu_ns;
	last->ticks_ns = ticks;
	last->user_ticks_ns = user_ticks;
	last->sleeps = usage.ru_nvcsw;
	last->faults = usage.ru_minflt + usage.ru_majflt;
	last->switches = usage.ru_nvcsw + usage.ru_nivcsw;
	return stretch;
}
