#include "profil/collect/round.h"

#include "base/os/clock.h"
#include "base/process/features.h"
#include "base/process/lock.h"
#include "base/process/process.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "profil/collect/samples.h"
#include "profil/collect/source_choice.h"
#include "profil/collect/timer_sharing.h"

/* Waking costs far more than a round does, so the sampler hurries only while there is a reason. */
#define CALM_ROUND_NS (50 * NS_PER_MS)

enum { ROUNDS_BEFORE_CALM = 50, REFRESH_SHARE = 500, SHARING_SHARE = 100 };

static void (*_Atomic write_snapshot)(void);
static PER_PROCESS atomic_bool has_sampler;
static _Atomic int64_t last_round_at;
static int64_t next_refresh_at, next_sharing_at;
static atomic_uint brisk_rounds_left = 1;
static _Atomic int64_t next_snapshot_at = INT64_MAX, wanted_at = INT64_MAX;

void round_start(void (*snapshot)(void))
{
	last_round_at = clock_now();
	if (settings.interval_ns)
		next_snapshot_at = last_round_at + settings.interval_ns;
	write_snapshot = snapshot;
}

void round_come_by(int64_t moment)
{
	wanted_at = moment;
}

static int64_t next_deadline(void)
{
	return least(next_snapshot_at, wanted_at);
}

int64_t round_time_to_next(int64_t now)
{
	int64_t span = least(brisk_rounds_left > 0 ? BRISK_ROUND_NS : CALM_ROUND_NS,
			     most(next_deadline() - now, 0));

	FEATURES_CALL(adjust_sleep, &span);
	return span;
}

static void snapshot_if_due(void)
{
	int64_t due = next_snapshot_at, now = due == INT64_MAX ? 0 : clock_now();

	if (now < due || !atomic_compare_exchange_strong(&next_snapshot_at, &due, INT64_MAX))
		return;
	write_snapshot();
	/* However slow the disk, spend at most half of the time writing. */
	next_snapshot_at = now + most(settings.interval_ns, 2 * (clock_now() - now));
}

void round_write_what_is_due(void)
{
	FEATURES_CALL(between_rounds, ROUND_ENDS);
	snapshot_if_due();
}

void round_expect_sampler(bool expected)
{
	has_sampler = expected;
}

/* With many libraries or threads, a CHORE is done less often, to take one part in SHARE of a core.
 */
static void do_if_due(void (*chore)(void), int64_t *due, int64_t share)
{
	int64_t now = clock_now();

	if (now < *due)
		return;
	chore();
	*due = now + between(CALM_ROUND_NS, share * (clock_now() - now), NS_PER_SECOND);
}

static void refresh_features(void)
{
	FEATURES_CALL(refresh);
}

void round_run(pid_t sampler)
{
	do_if_due(refresh_features, &next_refresh_at, REFRESH_SHARE);
	do_if_due(timer_sharing_run, &next_sharing_at, SHARING_SHARE);
	source_choice_review_all();
	samples_collect();
	FEATURES_CALL(round);
	if (threads_reap() + threads_adopt(sampler) > 0)
		brisk_rounds_left = ROUNDS_BEFORE_CALM;
	else if (brisk_rounds_left > 0)
		brisk_rounds_left--;
}

bool round_run_if_no_sampler(int64_t now)
{
	int64_t span = CALM_ROUND_NS;

	if (has_sampler)
		return false;
	FEATURES_CALL(adjust_sleep, &span);
	if (now - last_round_at < span && now < next_deadline())
		return false;
	last_round_at = now;
	lock_acquire();
	if (!has_sampler)
		round_run(0);
	lock_release();
	round_write_what_is_due();
	return true;
}
