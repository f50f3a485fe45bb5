#include "profil/sample/sleep_pattern.h"

#include <stdbool.h>

#include "base/process/settings.h"

enum {
	/* A burst of more ticks than this is seen in enough places. */
	LONGEST_BURST = 8,
	LARGEST_STEP = 1 << 20,
	/* Chance reaches the first now and then, which only costs a perf event. */
	SCORE_FOR_PERHAPS = 12,
	SCORE_FOR_SURELY = 200,
};

/* By their ratio, since a tick that finds the thread asleep joins two steps into one. */
static bool are_alike(struct sleep_step one, struct sleep_step other)
{
	return one.ticks && other.ticks &&
	       (int64_t)one.sleeps * other.ticks == (int64_t)other.sleeps * one.ticks;
}

static void add_step(struct sleep_pattern *pattern, struct sleep_step step)
{
	for (int i = LONGEST_SLEEP_PATTERN - 1; i >= 0; i--) {
		uint8_t *score = &pattern->scores[i];

		/* A loop that is late skips a sleep, so one miss must not undo everything. */
		*score = are_alike(step, pattern->steps[i]) ? *score + 1 : *score / 2;
		if (*score == SCORE_FOR_SURELY)
			pattern->verdict = REPEATS_SURELY;
		else if (*score == SCORE_FOR_PERHAPS && pattern->verdict == REPEATS_NOT)
			pattern->verdict = REPEATS_PERHAPS;
		pattern->steps[i] = i ? pattern->steps[i - 1] : step;
	}
}

void sleep_pattern_note(struct sleep_pattern *pattern, int64_t sleeps, int64_t cpu_ns,
			int64_t wall_ns)
{
	const int64_t tick = settings.tick_ns;
	int64_t slept = sleeps - pattern->sleeps;
	int64_t ticks = (wall_ns - pattern->wall_ns + tick / 2) / tick;
	bool is_telling = slept < LARGEST_STEP && ticks < LARGEST_STEP &&
			  cpu_ns - pattern->cpu_ns <= slept * LONGEST_BURST * tick;

	add_step(pattern, is_telling ? (struct sleep_step){ (int32_t)slept, (int32_t)ticks }
				     : (struct sleep_step){ 0 });
	pattern->sleeps = sleeps;
	pattern->cpu_ns = cpu_ns;
	pattern->wall_ns = wall_ns;
}
