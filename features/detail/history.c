#include "features/detail/history.h"

#include <string.h>

#include "base/os/clock.h"
#include "base/process/losses.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "features/detail/slices.h"
#include "profil/sample/timer_source.h"

#define SAMPLES_SLICE_NS (40 * NS_PER_MS)

/* Reading /proc takes ten times as long as the rest of a cut. */
#define BETWEEN_FULL_READINGS_NS NS_PER_MS

/* Each snapshot writes all slices, so they get at most this much for each second between two. */
enum { SNAPSHOT_BYTES_PER_SECOND = 1 << 20 };

enum lane { LANE_OF_SAMPLES, LANE_OF_CALLS, LANE_OF_WAITS, LANES };

struct tally history_counters;

static size_t offset_in_thread;
static uint32_t lasting_cuts_of_all;
static int64_t kept_apart;

void history_start(void)
{
	offset_in_thread = threads_reserve(sizeof(struct history));
}

struct history *history_in(const struct thread *thread)
{
	return (struct history *)((char *)thread + offset_in_thread);
}

/* 0 if memory ran out. */
static uint64_t counter_for(enum counter_kind kind, uint64_t first, uint64_t second)
{
	const struct tally_entry *counter =
		tally_add(&history_counters, (struct tally_key){ kind, first, second }, 0);

	return counter ? (uint64_t)(counter - tally_at(&history_counters, 0)) + 1 : 0;
}

static void add_amount(struct amount amount)
{
	if (!amount.counter || !slices_add(amount))
		losses_add(LOSS_DETAIL, amount.count);
}

static struct history *history_of(const struct thread *thread)
{
	struct history *history = history_in(thread);

	if (!history->at_cut.read_at)
		history->at_cut = thread->first;
	return history;
}

static void close_slice(const struct thread *thread, enum lane lane, struct slice slice)
{
	struct history *history = history_in(thread);

	slice.thread = history->group ? history->group : thread->id;
	slice.lane = (lasting_cuts_of_all + history->lasting_cuts) * LANES + lane;
	history->has_slices |= slices_close(slice);
}

static void close_samples(const struct thread *thread)
{
	struct history *history = history_in(thread);

	for (size_t i = 0; i < history->pending_count; i++)
		add_amount(history->pending[i]);
	history->pending_count = 0;
	close_slice(
		thread, LANE_OF_SAMPLES,
		(struct slice){ .start = history->pending_from, .end = history->pending_until });
}

void history_add_samples(const struct samples *samples, uint64_t extra_variance)
{
	const struct thread *thread = samples->thread;
	const uint64_t count = samples->weight.samples;
	const int64_t moment = samples->moment;
	struct history *history = history_of(thread);
	uint64_t counter = counter_for(samples->kind, samples->frame,
				       samples->kind == COUNTER_RUNNING ? samples->mode : 0);
	int64_t start = moment - (int64_t)count * settings.period_ns;
	size_t i = 0;

	while (i < history->pending_count && history->pending[i].counter != counter)
		i++;
	if (i == HISTORY_PENDING_AMOUNTS ||
	    (history->pending_count && moment - history->pending_from > SAMPLES_SLICE_NS)) {
		close_samples(thread);
		i = 0;
	}
	if (history->pending_count == 0)
		history->pending_from = history->pending_until =
			most(start, most(history->pending_until, thread->first.read_at));
	if (i == history->pending_count)
		history->pending[history->pending_count++] = (struct amount){ .counter = counter };
	history->pending[i].count += count;
	history->pending[i].extra_variance += extra_variance;
	history->pending_until = most(history->pending_until, moment);
}

void history_add_calls(uint64_t caller, uint64_t callee, uint64_t count)
{
	add_amount((struct amount){ counter_for(COUNTER_CALLS, caller, callee), count, 0 });
}

void history_add_waits(enum counter_kind kind, uint32_t blame, uint64_t count)
{
	struct amount amount = { counter_for(kind, blame, 0), count, 0 };

	if (!amount.counter || !slices_add(amount))
		losses_add(LOSS_DETAIL, 1);
}

void history_close_waits(const struct thread *thread, int64_t start, int64_t end)
{
	close_slice(thread, LANE_OF_WAITS, (struct slice){ .start = start, .end = end });
}

/* No part of it is less than at the last cut. */
static struct usage read_usage(const struct thread *thread, int64_t cpu_ns, int64_t now)
{
	struct history *history = history_in(thread);
	struct usage usage = history->at_cut;

	if (cpu_ns == 0) {
		usage = thread->latest;
	} else if (cpu_ns != usage.cpu_ns &&
		   now - history->read_in_full_at >= BETWEEN_FULL_READINGS_NS) {
		usage_update_times(&usage, thread->tid);
		history->read_in_full_at = now;
	}
	usage.read_at =
		most(cpu_ns || !thread->exiting ? now : usage.read_at, history->at_cut.read_at);
	usage.cpu_ns = most(cpu_ns ? cpu_ns : usage.cpu_ns, history->at_cut.cpu_ns);
	usage.runqueue_ns = most(usage.runqueue_ns, history->at_cut.runqueue_ns);
	return usage;
}

static void add_paused(int64_t cpu_ns)
{
	static int64_t credit_ns;
	uint64_t samples = (uint64_t)((credit_ns += cpu_ns) / settings.period_ns);

	credit_ns %= settings.period_ns;
	if (samples)
		add_amount((struct amount){ counter_for(COUNTER_PAUSED, 0, 0), samples, 0 });
	sample_totals.paused += samples;
}

void history_cut(const struct thread *thread, int64_t cpu_ns, int64_t now)
{
	struct history *history = history_of(thread);
	struct usage usage = read_usage(thread, cpu_ns, now);
	struct slice slice = { .start = history->at_cut.read_at,
			       .end = usage.read_at,
			       .cpu_ns = usage.cpu_ns - history->at_cut.cpu_ns,
			       .runqueue_ns = usage.runqueue_ns - history->at_cut.runqueue_ns };
	int64_t user = most((int64_t)usage_user_ns(&thread->first, &usage) - history->user_ns, 0);

	if (timer_source_is_slow())
		add_paused(slice.cpu_ns);
	slice.user_ns = user < slice.cpu_ns ? user : slice.cpu_ns;
	history->user_ns += slice.user_ns;
	history->at_cut = usage;
	close_slice(thread, LANE_OF_CALLS, slice);
	close_samples(thread);
	/* A sample stands for time before it, but must not reach back across a mark. */
	history->pending_until = most(history->pending_until, now);
}

bool history_skip_if_idle(const struct thread *thread, int64_t cpu_ns, int64_t now)
{
	struct usage *at_cut = &history_of(thread)->at_cut;

	if (cpu_ns == 0 || cpu_ns != at_cut->cpu_ns)
		return false;
	at_cut->read_at = now;
	return true;
}

void history_make_cut_last(const struct thread *thread)
{
	++*(thread ? &history_in(thread)->lasting_cuts : &lasting_cuts_of_all);
}

bool history_join_group(const struct thread *thread, uint32_t group)
{
	if (group != thread->id && history_in(thread)->has_slices &&
	    !slices_rename(thread->id, group))
		return false;
	history_in(thread)->group = group;
	return true;
}

int64_t history_keep_apart(int64_t moment)
{
	int64_t before = kept_apart;

	kept_apart = moment;
	return before;
}

void history_keep_to_budget(void)
{
	int64_t budget = settings.interval_ns / (NS_PER_SECOND / SNAPSHOT_BYTES_PER_SECOND);

	if (!settings.interval_ns || budget > SLICES_BUDGET)
		budget = SLICES_BUDGET;
	slices_keep_to((size_t)most(budget, SLICES_LEAST_BUDGET), clock_now(), kept_apart);
}

void history_clear(void)
{
	slices_clear(true);
	tally_clear(&history_counters);
	FOR_EACH_THREAD_SLOT(slot) {
		slot->thread->first = slot->thread->latest;
		memset(history_in(slot->thread), 0, sizeof(struct history));
	}
}

void history_start_in_child(bool whole)
{
	slices_clear(whole);
	tally_abandon(&history_counters, whole);
}
