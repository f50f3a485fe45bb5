#include "profil/round.h"

#include "base/lock.h"
#include "base/modules.h"
#include "base/settings.h"
#include "profil/perf_source.h"
#include "profil/samples.h"

enum { ROUNDS_PER_CHORES = 5 };

static void (*_Atomic settle_addresses)(void);
static atomic_bool has_sampler;
static _Atomic int64_t last_round_at;
static unsigned rounds;

void round_start(void (*settle)(void))
{
	settle_addresses = settle;
}

void round_expect_sampler(bool expected)
{
	has_sampler = expected;
}

static void do_chores(void)
{
	if (settings.detail)
		modules_refresh(settle_addresses);
	if (settings.use_perf)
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
}
