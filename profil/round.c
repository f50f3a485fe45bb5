#include "profil/round.h"

#include "base/lock.h"
#include "base/modules.h"
#include "base/settings.h"
#include "profil/perf_source.h"
#include "profil/rhythm.h"
#include "profil/samples.h"
#include "profil/sched_log.h"

enum { ROUNDS_PER_CHORES = 5 };

static void (*_Atomic settle_addresses)(void);
static atomic_bool has_sampler;
static _Atomic int64_t last_round_at;
static unsigned rounds;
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
	int64_t span = log_is_filling ? NS_PER_MS : ROUND_NS,
		until_snapshot = next_snapshot_at - now;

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

static void do_chores(void)
{
	if (settings.detail)
		modules_refresh(settle_addresses);
	if (perf_source_is_in_use())
		FOR_EACH_THREAD_SLOT(slot)
			perf_source_stop_if_ignored(slot->thread);
}

void round_run(pid_t sampler)
{
	if (!settle_addresses)
		return;
	if (++rounds % ROUNDS_PER_CHORES == 0)
		do_chores();
	samples_collect();
	log_is_filling = sched_log_collect();
	rhythm_check_some();
	threads_reap();
	threads_adopt(sampler);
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
