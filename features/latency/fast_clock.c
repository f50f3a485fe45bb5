#include "features/latency/fast_clock.h"

#include <string.h>

#include "base/process/procfs.h"
#include "base/util/bounds.h"

#define SOURCES "/sys/devices/system/clocksource/clocksource0/available_clocksource"
#define LONGEST_CALIBRATION_NS (5 * NS_PER_MS)

/* The rate is taken over this many times the uncertainty of one comparison. */
enum { PRECISION = 2000, TRIES = 8 };

uint64_t fast_clock_step;

struct comparison {
	uint64_t count, uncertainty;
	int64_t ns;
};

/* The kernel drops a counter from its list if it stops, or differs between CPUs. */
static bool is_counter_trusted(void)
{
	char names[128];

	if (procfs_read(SOURCES, names, sizeof names) <= 0)
		return true;
	for (const char *at = names; *at; at++)
		if ((at == names || at[-1] == ' ') &&
		    strncmp(at, CPU_COUNTER_NAME " ", sizeof CPU_COUNTER_NAME) == 0)
			return true;
	return false;
}

/* The best of several, since any one may be interrupted. */
static struct comparison compare(void)
{
	struct comparison best = { .uncertainty = UINT64_MAX };

	for (int i = 0; i < TRIES; i++) {
		uint64_t before = cpu_counter();
		int64_t ns = clock_now();
		uint64_t width = cpu_counter() - before + 1;

		if (width < best.uncertainty)
			best = (struct comparison){ before + width / 2, width, ns };
	}
	return best;
}

static uint64_t measure_step(void)
{
	struct comparison first = compare(), last;

	do
		last = compare();
	while (last.ns && last.ns - first.ns < LONGEST_CALIBRATION_NS &&
	       last.count - first.count < PRECISION * first.uncertainty);

	uint64_t ns = positive(last.ns - first.ns), count = last.count - first.count;

	for (; ns >> (64 - FAST_CLOCK_SHIFT); ns /= 2)
		count /= 2;
	return count ? (ns << FAST_CLOCK_SHIFT) / count : 0;
}

void fast_clock_start(void)
{
	static bool has_started;

	if (!has_started && !quick_clock_last.ns && is_counter_trusted())
		fast_clock_step = measure_step();
	has_started = true;
}
