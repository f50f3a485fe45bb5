#include "tool/diff/kernel_change.h"

#include <math.h>

#include "tool/figures/kernel_time.h"

/* Of a false alarm in each direction, for the part of a time that is known to have changed. */
#define EXPLAINING_CHANCE 0.005

struct sides {
	struct series of[SIDES];
	bool is_known[SIDES];
};

static struct sides sides_of(const struct comparison *comparison, const struct change *change,
			     enum kernel_part part, bool is_self)
{
	struct sides sides = { .is_known = { true, true } };
	double *values = allocate(comparison->runs.count, sizeof *values);
	struct time sums[SIDES] = { 0 }, wholes[SIDES] = { 0 };

	for (size_t i = 0; i < comparison->runs.count; i++) {
		const struct compared_run *run = AT(comparison->runs, i);
		struct time time = change == &comparison->whole ? run->time
				   : is_self			? change->by_run[i].self
								: change->by_run[i].total;

		sides.is_known[run->side] &= kernel_time_is_known(&run->profile, time);
		time = part == PART_FAULTS ? time_in_faults(time) : time_in_kernel(time);
		values[i] = time.all;
		time_add(&sums[run->side], time);
		time_add(&wholes[run->side], time_in_kernel(run->time));
	}
	for (enum side side = BEFORE; side < SIDES; side++) {
		size_t first = side == BEFORE ? 0 : comparison->run_counts[BEFORE];
		uint64_t rate = kernel_time_rate(&AT(comparison->runs, first)->profile);

		sides.of[side] =
			noise_series(values + first, comparison->run_counts[side],
				     interval_sample_seconds(sums[side], wholes[side], rate));
	}
	free(values);
	return sides;
}

static bool has_changed(const struct sides *sides, double chance)
{
	return sides->is_known[BEFORE] && sides->is_known[AFTER] &&
	       (noise_exceeds(sides->of[AFTER], sides->of[BEFORE], 1, chance) ||
		noise_exceeds(sides->of[BEFORE], sides->of[AFTER], 1, chance));
}

static double error_of(const struct sides *sides, enum side side)
{
	struct series other = sides->is_known[!side] ? sides->of[!side] : (struct series){ 0 };

	return noise_half_width(sides->of[side], other);
}

static double chance_for(const struct change *change)
{
	return change->verdict != SAME || change->has_self_changed ? EXPLAINING_CHANCE
								   : change->chances.time;
}

char *kernel_change_text(const struct comparison *comparison, const struct change *change,
			 enum kernel_part part)
{
	struct sides sides = sides_of(comparison, change, part, false);

	if (!has_changed(&sides, chance_for(change)))
		return NULL;
	return interval_change_text(sides.of[AFTER].mean - sides.of[BEFORE].mean,
				    hypot(error_of(&sides, BEFORE), error_of(&sides, AFTER)));
}

static void add_time_sentence(string_list *sentences, const struct comparison *comparison,
			      enum kernel_part part)
{
	const struct change *whole = &comparison->whole;
	struct sides sides = sides_of(comparison, whole, part, false);
	bool is_shown = false;

	EACH(run, comparison->runs)
		is_shown |= run->time.kernel >= KERNEL_LEAST_TAGGED_SHARE * run->time.all &&
			    run->time.kernel > 0;
	if (part == PART_KERNEL && is_shown && sides.is_known[BEFORE] != sides.is_known[AFTER])
		PUSH(*sentences,
		     format_string("Kernel time is not compared, since it was not recorded %s.",
				   sides.is_known[BEFORE] ? "after" : "before"));
	if (!has_changed(&sides, chance_for(whole)))
		return;

	char *was = interval_text(sides.of[BEFORE].mean, error_of(&sides, BEFORE));
	char *is = interval_text(sides.of[AFTER].mean, error_of(&sides, AFTER));

	PUSH(*sentences,
	     format_string("Time in %s went from %s to %s s.",
			   part == PART_FAULTS ? "page faults" : "the kernel", was, is));
	free(was);
	free(is);
}

/* The mean of a side's runs. */
static struct memory_use memory_of(const struct comparison *comparison, enum side side)
{
	struct memory_use sum = { .has_faults = true };
	bool has_peak = true;

	EACH(run, comparison->runs) {
		if (run->side != side)
			continue;

		struct memory_use use = memory_use_of(&run->profile);

		sum.has_faults &= use.has_faults;
		sum.minor_faults += use.minor_faults;
		sum.major_faults += use.major_faults;
		sum.peak_bytes += use.peak_bytes;
		has_peak &= use.peak_bytes > 0;
	}
	sum.minor_faults /= comparison->run_counts[side];
	sum.major_faults /= comparison->run_counts[side];
	sum.peak_bytes = has_peak ? sum.peak_bytes / comparison->run_counts[side] : 0;
	return sum;
}

/* The profiler's own pages and the place of each mapping move both figures a little. */
static bool differs_much(uint64_t one, uint64_t other, uint64_t least)
{
	return greater(one, other) - lesser(one, other) > least + lesser(one, other) / 10;
}

static void add_memory_sentence(string_list *sentences, const struct comparison *comparison)
{
	enum { LEAST_BYTES = 4 << 20, LEAST_FAULTS = 1000 };
	const struct memory_use was = memory_of(comparison, BEFORE),
				is = memory_of(comparison, AFTER);
	uint64_t faults[] = { was.minor_faults + was.major_faults,
			      is.minor_faults + is.major_faults };
	char *texts[] = { memory_size_text((double)was.peak_bytes),
			  memory_size_text((double)is.peak_bytes), format_grouped(faults[BEFORE]),
			  format_grouped(faults[AFTER]) };

	if (was.peak_bytes && is.peak_bytes &&
	    differs_much(was.peak_bytes, is.peak_bytes, LEAST_BYTES))
		PUSH(*sentences,
		     format_string("Peak memory went from %s to %s.", texts[0], texts[1]));
	if (was.has_faults && is.has_faults &&
	    differs_much(faults[BEFORE], faults[AFTER], LEAST_FAULTS))
		PUSH(*sentences,
		     format_string("Page faults went from %s to %s.", texts[2], texts[3]));
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		free(texts[i]);
}

void kernel_change_add_sentences(string_list *sentences, const struct comparison *comparison)
{
	add_time_sentence(sentences, comparison, PART_KERNEL);
	add_time_sentence(sentences, comparison, PART_FAULTS);
	add_memory_sentence(sentences, comparison);
}

static void put_sides(struct json *json, const char *stem, struct sides sides)
{
	char key[64];

	for (enum side side = BEFORE; side < SIDES; side++) {
		const char *when = side == BEFORE ? "before" : "after";

		snprintf(key, sizeof key, "%s_seconds_%s", stem, when);
		json_number_or_null(json, key, sides.of[side].mean, sides.is_known[side]);
		snprintf(key, sizeof key, "%s_error_seconds_%s", stem, when);
		report_put_estimate(json, key, error_of(&sides, side), sides.is_known[side]);
	}
}

void kernel_change_put_json(struct json *json, const struct comparison *comparison,
			    const struct change *change)
{
	put_sides(json, "self_kernel", sides_of(comparison, change, PART_KERNEL, true));
	put_sides(json, "self_fault", sides_of(comparison, change, PART_FAULTS, true));
	put_sides(json, "total_kernel", sides_of(comparison, change, PART_KERNEL, false));
	put_sides(json, "total_fault", sides_of(comparison, change, PART_FAULTS, false));
	if (change != &comparison->whole)
		return;
	memory_use_put_json(json, "memory_before", memory_of(comparison, BEFORE));
	memory_use_put_json(json, "memory_after", memory_of(comparison, AFTER));
}
