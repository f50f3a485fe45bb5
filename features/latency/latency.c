/* The feature that timed calls need: their samples, looks at blocked threads, and their items. */
#include <string.h>

#include "base/os/clock.h"
#include "base/os/loader.h"
#include "base/os/pages.h"
#include "base/process/features.h"
#include "base/process/image.h"
#include "base/process/lock.h"
#include "base/process/settings.h"
#include "base/util/bounds.h"
#include "features/detail/frames.h"
#include "features/latency/slow_calls.h"
#include "features/latency/timing.h"
#include "features/wall_clock/blocked_threads.h"
#include "libgmon/output/output.h"
#include "profil/collect/round.h"
#include "profil/sampler.h"

#define SHORTEST_SLEEP_NS (2 * NS_PER_MS)

enum { LOOKS_PER_BLOCKED_CALL = 3, LOOKS_SHARE = 50 };

static bool is_expected;
static int64_t looked_at, looks_took_ns;

static bool is_imported(const char *name)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct dynamic_tables tables = loader_read_tables(map);
		const ElfW(Rela) *relocation;

		for (size_t i = 0; (relocation = dynamic_relocation(&tables, i)); i++) {
			size_t symbol = ELF64_R_SYM(relocation->r_info);

			if (symbol && tables.symbols[symbol].st_shndx == SHN_UNDEF &&
			    strcmp(tables.names + tables.symbols[symbol].st_name, name) == 0)
				return true;
		}
	}
	return false;
}

/* Only the sampler can see where a call is blocked, and it is not safe to start it from a span. */
static void start(void)
{
	recorders_offset_in_thread = threads_reserve(sizeof(struct recorder *));
	is_expected = settings_ask_for_timing() || is_imported("gmon_span_begin");
	features_want.sampler |= is_expected;
}

static void reset(void)
{
	timing_forget_open_calls();
	recorders_reset();
	slow_calls_clear();
	timers_reset();
}

static void end_thread(struct thread *thread)
{
	if (*recorders_in(thread)) {
		timing_drop_spans(thread);
		recorders_take_back(thread);
	}
}

static void add_samples(struct samples *samples)
{
	struct recorder *recorder = *recorders_in(samples->thread);

	if (recorder && samples->kind == COUNTER_RUNNING && frames_of(samples))
		recent_samples_add(
			&recorder->recent,
			(struct recent_sample){ samples->moment,
						samples->weight.samples * settings.period_ns,
						samples->frame, false, samples->mode });
}

static void look_at(struct recorder *recorder, int64_t ns)
{
	struct lease *lease = &recorder->lease;
	int64_t cpu = clock_read_thread(lease->thread->tid, THREAD_CPU), now = clock_now();

	if (cpu != lease->looked_cpu_ns || !lease->blocked_frame)
		lease->blocked_frame = blocked_threads_find_stack(lease->thread);
	lease->looked_cpu_ns = cpu;
	if (lease->blocked_frame) {
		/* Its running samples come first, to keep them all in order. */
		samples_collect_thread(lease->thread);
		recent_samples_add(&recorder->recent,
				   (struct recent_sample){ now, ns, lease->blocked_frame, true,
							   MODE_UNKNOWN });
	}
}

static void between_rounds(enum occurrence what)
{
	if (what != SAMPLER_WAKES || !recorders || !image.recording)
		return;

	int64_t now = clock_now(), cpu_before = clock_read_thread(0, THREAD_CPU);

	if (now - looked_at < LOOKS_SHARE * looks_took_ns)
		return;
	/* The list grows only at its head, so the lock is held for one thread at a time. */
	for (struct recorder *recorder = recorders; recorder; recorder = recorder->next) {
		if (!__atomic_load_n(&recorder->lease.open_calls, __ATOMIC_RELAXED))
			continue;

		signal_mask previous = lock_enter();

		if (recorder->lease.thread)
			look_at(recorder, looked_at ? now - looked_at : BRISK_ROUND_NS);
		lock_leave(previous);
	}
	looked_at = now;
	looks_took_ns = clock_read_thread(0, THREAD_CPU) - cpu_before;
}

static void adjust_sleep(int64_t *ns)
{
	int64_t blocked = slow_calls_blocked_ns() / LOOKS_PER_BLOCKED_CALL;

	if ((is_expected || recorders) && sampler_tid())
		*ns = least(*ns, blocked ? between(SHORTEST_SLEEP_NS, blocked, BRISK_ROUND_NS)
					 : BRISK_ROUND_NS);
}

static void put_timer(struct detail_writer *writer, uint32_t id)
{
	static uint64_t sums[SUMS] LARGE;
	const struct timer *timer = &timers[id];
	uint64_t calls = 0;

	recorders_total(id, sums);
	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
		calls += sums[SUM_BUCKETS + i];

	const uint64_t numbers[TIMED_NUMBERS] = {
		[TIMED_MODULE] = place_module(timer->where),
		[TIMED_ADDRESS] = place_address(timer->where),
		[TIMED_UNFINISHED] = positive((int64_t)(sums[SUM_BEGUN] - calls)),
		[TIMED_TOTAL_NS] = sums[SUM_NS],
		[TIMED_LONGEST_NS] = (uint64_t)timer->longest_ns,
		[TIMED_STRAY_ENDS] = sums[SUM_STRAY_ENDS],
		[TIMED_QUICK_NS] = timer->quick_ns,
		[TIMED_QUICK_BLOCKED_NS] = timer->quick_blocked_ns,
	};
	const struct detail_string label = { timer->label,
					     timer->label ? strlen(timer->label) : 0 };

	if (!timer->label && !numbers[TIMED_MODULE])
		return;
	detail_put(writer, DETAIL_TIMED, numbers, TIMED_NUMBERS, &label, timer->label != NULL);
	for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
		const uint64_t bucket[BUCKET_NUMBERS] = { histogram_start(i),
							  histogram_start(i + 1) -
								  histogram_start(i),
							  sums[SUM_BUCKETS + i] };

		if (bucket[BUCKET_CALLS])
			detail_put(writer, DETAIL_BUCKET, bucket, BUCKET_NUMBERS, NULL, 0);
	}
	slow_calls_put(writer, id);
}

static void put_items(struct detail_writer *writer)
{
	for (uint32_t id = 1; id <= timers_count() && !current_write.occasion->is_view; id++)
		put_timer(writer, id);
}

const struct feature latency_feature = {
	.start = start,
	.start_in_child = timers_start_in_child,
	.reset = reset,
	.end_thread = end_thread,
	.between_rounds = between_rounds,
	.adjust_sleep = adjust_sleep,
	.add_samples = add_samples,
	.put_items = put_items,
};
