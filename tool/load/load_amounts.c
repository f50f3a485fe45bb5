#include "tool/load/load_amounts.h"

#include "tool/load/load_imports.h"
#include "tool/load/load_waits.h"

/* Each is years of one thread's work, and a gmon.out's size grows with them. */
#define MOST_SAMPLES (UINT64_C(1) << 44)
#define MOST_CALLS (UINT64_C(1) << 56)

static const char *add_samples(struct loader *loader, struct sample sample,
			       const struct counted *counted)
{
	double rate = (double)loader_process(loader)->numbers[PROCESS_RATE];

	if (!loader_read_frame_id(loader, counted->values[0], &sample.frame) ||
	    sample.frame == NONE)
		return "samples name a stack that is not there" CORRUPT;
	if (counted->count >= MOST_SAMPLES)
		return "a count of samples is impossible" CORRUPT;
	sample.is_waiting = counted->kind == COUNTER_WAITING;
	if (!sample.is_waiting && counted->values[1] < CPU_MODES)
		sample.mode = (enum cpu_mode)counted->values[1];
	sample.seconds = (double)counted->count / rate;
	sample.variance = (double)counted->variance / (rate * rate);
	loader->profile->has_waiting |= sample.is_waiting;
	PUSH(loader->profile->samples, sample);
	return NULL;
}

static const char *add_arc(struct loader *loader, struct arc arc, const uint64_t *ends)
{
	if (!loader_read_location(loader, &ends[0], &arc.caller) ||
	    !loader_read_location(loader, &ends[2], &arc.callee))
		return "an arc names a module that is not there" CORRUPT;
	if (arc.count >= MOST_CALLS)
		return "a count of calls is impossible" CORRUPT;
	imports_follow(loader, &arc);
	loader->profile->modules.items[arc.callee.module].has_calls |= !arc.import;
	PUSH(loader->profile->arcs, arc);
	return NULL;
}

const char *amounts_add(struct loader *loader, uint32_t thread, uint32_t slice,
			const struct counted *counted)
{
	uint64_t ns = counted->count * (1000000000 / loader_process(loader)->numbers[PROCESS_RATE]);

	if (counted->kind == COUNTER_CALLS)
		return add_arc(loader, (struct arc){ .thread = thread, slice, counted->count },
			       counted->values);
	if (counted->kind == COUNTER_RUNNING || counted->kind == COUNTER_WAITING)
		return add_samples(loader, (struct sample){ .thread = thread, .slice = slice },
				   counted);
	if (slice != NONE && counted->kind == COUNTER_HOOK)
		AT(loader->profile->slices, slice)->hook_ns += ns;
	if (slice != NONE && counted->kind == COUNTER_PAUSED)
		AT(loader->profile->slices, slice)->paused_ns += ns;
	return NULL;
}

/* Move the sample or arc that COUNTED has just added into an earlier one of its counter, if any. */
static void sum_newest(struct loader *loader, uint32_t thread, const struct counted *counted)
{
	struct profile *profile = loader->profile;
	bool is_arc = counted->kind == COUNTER_CALLS;
	uint32_t key = index_add(&loader->sums, thread, counted->id);

	if (key == loader->sum_positions.count) {
		PUSH(loader->sum_positions,
		     (uint32_t)(is_arc ? profile->arcs.count : profile->samples.count) - 1);
	} else if (is_arc) {
		uint64_t *sum = &AT(profile->arcs, *AT(loader->sum_positions, key))->count;

		*sum = lesser(*sum + counted->count, MOST_CALLS);
		profile->arcs.count--;
	} else {
		struct sample *sum = AT(profile->samples, *AT(loader->sum_positions, key));

		sum->seconds += LAST(profile->samples)->seconds;
		sum->variance += LAST(profile->samples)->variance;
		profile->samples.count--;
	}
}

static bool can_keep_slice(const struct profile *profile)
{
	enum { MOST_ITEMS = 2000000 };

	return profile->options.keeps_few_slices &&
	       profile->samples.count + profile->slices.count < MOST_ITEMS;
}

const char *amounts_add_slice(struct loader *loader, const struct detail_item *item)
{
	struct profile *profile = loader->profile;
	const uint64_t *numbers = item->numbers;
	uint64_t origin = loader_process(loader)->numbers[PROCESS_STARTED_MONOTONIC_NS];
	bool has_totals = profile->options.time_detail == KEEP_TOTALS;
	uint32_t slice =
		!has_totals || can_keep_slice(profile) ? (uint32_t)profile->slices.count : NONE;
	uint32_t thread = loader_thread_for(loader, numbers[SLICE_THREAD]);
	struct counted counted;
	size_t amounts = 0, waits = 0;

	if (numbers[SLICE_START_NS] > numbers[SLICE_END_NS] || numbers[SLICE_END_NS] > LATEST_TIME)
		return "a slice's times are impossible" CORRUPT;
	if (slice != NONE)
		PUSH(profile->slices,
		     (struct time_slice){ .start = origin + numbers[SLICE_START_NS],
					  .end = origin + numbers[SLICE_END_NS],
					  .cpu_ns = numbers[SLICE_CPU_NS],
					  .user_ns = numbers[SLICE_USER_NS],
					  .runqueue_ns = numbers[SLICE_RUNQUEUE_NS],
					  .thread = thread });
	counters_open_slice(&loader->counters, item);
	while (counters_next(&loader->counters, &counted)) {
		bool is_wait = counted.kind == COUNTER_WAITED || counted.kind == COUNTER_WAITS;
		const char *problem = is_wait ? waits_add_amount(loader, item, &counted)
					      : amounts_add(loader, thread, slice, &counted);

		amounts++;
		waits += is_wait;
		if (problem)
			return problem;
		if (counted.kind == COUNTER_CALLS ? has_totals
						  : slice == NONE && counted.kind < COUNTER_CALLS)
			sum_newest(loader, thread, &counted);
	}
	/* Waits keep their own moments, and a slice would show the thread as active. */
	if (slice != NONE && waits > 0 && waits == amounts)
		profile->slices.count--;
	return loader->counters.error;
}
