#include "profil/collect/tick_alias.h"

#include "base/os/clock.h"
#include "base/process/losses.h"
#include "base/process/settings.h"
#include "profil/sample/perf_source.h"
#include "profil/sample/thread_state.h"

enum {
	THREADS_PER_ROUND = 32,
	/* By chance, a thread runs for this many ticks unseen once in a few million times. */
	TICKS_UNSEEN = 15,
};

static struct thread_slot *last_checked;

/* Ticks that hit but bring no signal mean only a long system call or a blocked signal. */
static bool dodges_ticks(const struct thread *thread)
{
	const struct sampling *sampling = thread->sampling;
	int64_t cpu = clock_read_thread(thread->tid, THREAD_CPU);

	return cpu - sampling->last_signal_cpu_ns > TICKS_UNSEEN * settings.tick_ns &&
	       clock_read_thread(thread->tid, THREAD_TICKS) - sampling->weights.last_tick.ticks_ns <
		       settings.tick_ns &&
	       cpu > sampling->last_signal_cpu_ns;
}

/*
 * On a crowded CPU the scheduler too can keep a thread from the tick, but wherever it is in its
 * code; so its times are coarser, and not skewed.  A loop that dodges sleeps before each tick.
 */
static bool dodges_by_sleeping(const struct thread *thread)
{
	uint64_t sleeps, preemptions;

	return !usage_read_switches(thread->tid, &sleeps, &preemptions) ||
	       (int64_t)sleeps - thread->sampling->last_signal_sleeps >= TICKS_UNSEEN / 2;
}

void tick_alias_note_tick(struct thread *thread, const struct reading *reading)
{
	struct sampling *sampling = thread->sampling;

	if (sampling->aliasing_is_settled)
		return;
	if (reading->sleeps != sampling->last_signal_sleeps)
		sleep_pattern_note(&sampling->sleep_pattern, reading->sleeps, reading->cpu_ns,
				   reading->wall_ns);
	/* A thread made by clone() may have no TLS of its own. */
	if (thread->slot->adopted)
		return;

	struct clock_reads *reads = &clock_reads_own;

	clock_reads_note_tick(reads, &sampling->clock_watching, reading->sleeps,
			      reading->preemptions,
			      reads->in_a_row >= READS_IN_BUSY_WAIT ? clock_read(reads->clock) : 0);
}

bool tick_alias_suspect(struct thread *thread)
{
	return atomic_compare_exchange_strong(&thread->sampling->sleep_pattern.verdict,
					      &(enum repetition){ REPEATS_NOT }, REPEATS_PERHAPS);
}

enum repetition tick_alias_verdict(const struct thread *thread)
{
	const struct sampling *sampling = thread->sampling;
	enum repetition by_sleeps = sampling->sleep_pattern.verdict;
	enum repetition by_clock = sampling->clock_watching.verdict;

	return sampling->weights.is_in_step ? REPEATS_SURELY
	       : by_sleeps > by_clock	    ? by_sleeps
					    : by_clock;
}

static bool try_perf_once(struct thread *thread)
{
	/* perf's signal does not say whose it is, and an adopted thread cannot look that up. */
	return !thread->sampling->perf.was_tried && !settings.timer_only &&
	       !thread->slot->adopted && perf_source_start(thread) == 0;
}

void tick_alias_prevent(struct thread *thread)
{
	if (try_perf_once(thread))
		thread->sampling->aliasing_is_settled = true;
}

void tick_alias_prevent_in_new_thread(struct thread *thread)
{
	static atomic_bool was_refused;

	thread->sampling->aliasing_is_settled = true;
	if (was_refused || !try_perf_once(thread)) {
		was_refused = true;
		losses_add(LOSS_THREAD_IN_STEP, 1);
	}
}

void tick_alias_check(struct thread *thread)
{
	struct sampling *sampling = thread->sampling;

	if (sampling->aliasing_is_settled || sampling->perf.ring || !sampling->timer.is_running ||
	    thread->exiting)
		return;

	enum repetition repetition = tick_alias_verdict(thread);
	bool is_sure = repetition == REPEATS_SURELY;
	bool dodges = !is_sure && dodges_ticks(thread);

	if (!is_sure && !dodges && repetition == REPEATS_NOT)
		return;
	if (try_perf_once(thread)) {
		sampling->aliasing_is_settled = true;
	} else if (is_sure || (dodges && dodges_by_sleeping(thread))) {
		sampling->aliasing_is_settled = true;
		losses_add(LOSS_THREAD_IN_STEP, 1);
	}
}

void tick_alias_check_some(void)
{
	for (int i = 0; i < THREADS_PER_ROUND && (last_checked = threads_next_slot(last_checked));
	     i++)
		tick_alias_check(last_checked->thread);
}

void tick_alias_start_in_child(void)
{
	last_checked = NULL;
}
