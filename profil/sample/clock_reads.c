#include "profil/sample/clock_reads.h"

#include "base/process/settings.h"

enum {
	/* A loop that looks less often than this cannot keep time to a small part of a tick. */
	LONGEST_MEAN_GAP_NS = 250000,
	/* A perf event slows each context switch, and frequent sleeps have tests of their own. */
	MOST_SLEEPS = 2,
	/* A loop that takes more ticks to repeat is seen in enough places. */
	WINDOW_TICKS = LONGEST_SLEEP_PATTERN,
	/* A sign counts for a window, and each tick without one takes 1 off. */
	SUSPICION_TO_ACT = 3 * WINDOW_TICKS,

	/* Waits end at the same point if they are this near, and this share of a turn. */
	SAME_POINT_NS = 30000,
	POINTS_IN_TURN = 32,
	/* Chance meets a point in 2 windows of 5, so it gets this far once in millions of tries. */
	POINT_SCORE_FOR_SURELY = 20,
	POINT_SCORE_FOR_MISS = -2,
	LONGEST_SIGNAL_NS = 500000,
};

THREAD_LOCAL struct clock_reads clock_reads_own;

static bool may_mislead_ticks(const struct clock_reads *reads, bool was_preempted)
{
	/* Reading a CPU clock lets the scheduler end a time slice there, between ticks. */
	return (int64_t)reads->since_tick * LONGEST_MEAN_GAP_NS >= settings.tick_ns ||
	       (reads->read_cpu_clock && was_preempted);
}

static bool last_wait_ended_at(const struct clock_reads *reads, int64_t point_ns)
{
	const int64_t tick = settings.tick_ns;
	int64_t after = (reads->wait_end_ns - point_ns + tick) % tick;
	int64_t distance = after < tick - after ? after : tick - after;

	return distance <= SAME_POINT_NS &&
	       distance * POINTS_IN_TURN <= reads->wait_end_ns - reads->earlier_wait_end_ns;
}

/* By windows, since other waits and stray pauses may hide the one that ends at the point. */
static void follow_point(const struct clock_reads *reads, struct clock_watching *watching)
{
	if (reads->wait_end_ns != watching->wait_end_ns)
		watching->was_point_met |= last_wait_ended_at(reads, watching->point_ns);
	watching->wait_end_ns = reads->wait_end_ns;
	if (++watching->ticks_in_window < WINDOW_TICKS)
		return;
	watching->point_score += watching->was_point_met ? 1 : POINT_SCORE_FOR_MISS;
	if (watching->point_score <= 0) {
		watching->point_score = 0;
		watching->point_ns = reads->wait_end_ns % settings.tick_ns;
	} else if (watching->point_score >= POINT_SCORE_FOR_SURELY) {
		watching->verdict = REPEATS_SURELY;
	}
	watching->ticks_in_window = 0;
	watching->was_point_met = false;
}

void clock_reads_note_tick(struct clock_reads *reads, struct clock_watching *watching,
			   int64_t sleeps, int64_t preemptions, int64_t now_ns)
{
	bool was_preempted = preemptions != watching->preemptions;

	if (watching->verdict == REPEATS_SURELY)
		return;
	if (may_mislead_ticks(reads, was_preempted) && sleeps - watching->sleeps <= MOST_SLEEPS)
		watching->suspicion += watching->suspicion < SUSPICION_TO_ACT ? WINDOW_TICKS : 0;
	else if (watching->suspicion > 0)
		watching->suspicion--;
	if (watching->suspicion >= SUSPICION_TO_ACT)
		watching->verdict = REPEATS_PERHAPS;
	follow_point(reads, watching);
	/* A wait that this tick has held up would seem to have ended at the tick. */
	if (was_preempted || (now_ns - reads->time_ns - LONGEST_SIGNAL_NS) / 4 < reads->gap_ns)
		reads->in_a_row = 0;
	watching->sleeps = sleeps;
	watching->preemptions = preemptions;
	reads->since_tick = 0;
	reads->read_cpu_clock = false;
}
