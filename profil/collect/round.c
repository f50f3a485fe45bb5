#include "profil/collect/round.h"

#include "base/os/clock.h"
#include "base/process/lock.h"
#include "base/process/modules.h"
#include "base/process/settings.h"
#include "profil/collect/samples.h"
#include "profil/collect/tick_alias.h"
#include "profil/sample/perf_source.h"
#include "profil/sched/sched_log.h"

/* Waking costs far more than a round does, so the sampler hurries only while there is a reason. */
#define CALM_ROUND_NS (50 * NS_PER_MS)
#define ROUND_NS (10 * NS_PER_MS)
#define HASTY_ROUND_NS NS_PER_MS

enum { ROUNDS_BEFORE_CALM = 50 };

static void (*_Atomic settle_addresses)(void);
static atomic_bool has_sampler;
static _Atomic int64_t last_round_at;
static int64_t last_chores_at;
static atomic_uint brisk_rounds_left = 1;
static void (*take_snapshot)(void);
static _Atomic int64_t next_snapshot_at = INT64_MAX;
static atomic_bool log_is_filling;

void round_start(void (*settle)(void), void (*snapshot)(void))
{
	take_snapshot = snapshot;
	if (settings.interval_ns)
		next_snapshot_at = clock_now() + settings.interval_ns;
	settle_addresses = settle;
}

int64_t round_time_to_next(int64_t now)
{
	bool is_brisk = settings.sched || settings.wall_clock || brisk_rounds_left > 0;
	int64_t span = log_is_filling ? HASTY_ROUND_NS : is_brisk ? ROUND_NS : CALM_ROUND_NS;
	int64_t until_snapshot = next_snapshot_at - now;

	if (until_snapshot < span)
		return until_snapshot > 0 ? until_snapshot : 0;
	return span;
}

void round_snapshot_if_due(void)
{
	int64_t due = next_snapshot_at, now = due == INT64_MAX ? 0 : clock_now();

	if (now < due || !atomic_compare_exchange_strong(&next_snapshot_at, &due, INT64_MAX))
		return;
	take_snapshot();

	/* However slow the disk, leave the lock free for at least half of the time. */
	int64_t twice_taken = 2 * (clock_now() - now);

	next_snapshot_at =
		now + (settings.interval_ns > twice_taken ? settings.interval_ns : twice_taken);
}

void round_expect_sampler(bool expected)
{
	has_sampler = expected;
}

static void do_chores_if_due(void)
{
	int64_t now = clock_now();

	if (now - last_chores_at < CALM_ROUND_NS)
		return;
	last_chores_at = now;
	if (settings.detail && !modules_may_vanish())
		modules_refresh(settle_addresses);
	if (perf_source_is_in_use())
		FOR_EACH_THREAD_SLOT(slot)
			perf_source_stop_if_ignored(slot->thread);
}

void round_run(pid_t sampler)
{
	if (!settle_addresses)
		return;
	do_chores_if_due();
	samples_collect();
	log_is_filling = sched_log_collect();
	tick_alias_check_some();
	if (threads_reap() + threads_adopt(sampler) > 0)
		brisk_rounds_left = ROUNDS_BEFORE_CALM;
	else if (brisk_rounds_left > 0)
		brisk_rounds_left--;
}

void round_run_if_no_sampler(void)
{
	if (has_sampler)
		return;

	int64_t now = clock_now();

	if (now - last_round_at < ROUND_NS)
		return;
	last_round_at = now;
	lock_acquire();
	if (!has_sampler)
		round_run(0);
	lock_release();
	round_snapshot_if_due();
}
