#include "tool/diff/waits_change.h"

#include <math.h>

#include "tool/waits/waits.h"

/* Waits depend on the scheduler, so they vary far more from run to run than CPU time does. */
#define LEAST_FACTOR 1.2
#define FALSE_ALARM_CHANCE 0.005

/* Of the time of the threads that waited. */
#define LEAST_SHARE 0.02

enum { MOST_SENTENCES = 5 };

static size_t runs_with_waits(const struct comparison *comparison)
{
	size_t count = 0;

	EACH(run, comparison->runs)
		count += run->profile.waits.are_recorded;
	return count;
}

/* Lines move, so an object without a name is matched by the function that waited most. */
static uint32_t number_of(struct index *keys, const struct waits *waits, const struct wait_row *row)
{
	uint32_t user = AT(AT(row->waiters, 0)->lines, 0)->place.user;

	return index_add_string(keys, row->object->kind,
				row->object->is_variable || user == NONE
					? row->object->name
					: AT(waits->profile->functions, user)->name);
}

static void judge(struct waits_change *change, const struct comparison *comparison,
		  const double *seconds)
{
	const struct series *of = change->seconds;
	double sum = 0;

	for (size_t i = 0; i < comparison->runs.count; i++)
		sum += seconds[i];
	/* Each wait is one observation, as a sample is. */
	for (enum side side = BEFORE; side < SIDES; side++)
		change->seconds[side] =
			noise_series(seconds + (side == AFTER ? comparison->run_counts[BEFORE] : 0),
				     comparison->run_counts[side], sum / fmax(change->count, 10));
	change->size = fabs(of[AFTER].mean - of[BEFORE].mean);
	change->has_changed =
		change->size >= LEAST_SHARE * change->thread_seconds &&
		(noise_exceeds(of[AFTER], of[BEFORE], LEAST_FACTOR, FALSE_ALARM_CHANCE) ||
		 noise_exceeds(of[BEFORE], of[AFTER], LEAST_FACTOR, FALSE_ALARM_CHANCE));
}

void waits_change_sum(struct comparison *comparison)
{
	LIST(double *) seconds = { 0 }; /* by change, and then by run */
	struct index keys = { 0 };
	size_t runs = comparison->runs.count;

	for (size_t i = 0; i < runs && runs_with_waits(comparison) == runs; i++) {
		struct waits waits = waits_sum(&AT(comparison->runs, i)->profile);

		EACH(row, waits.rows) {
			uint32_t number = number_of(&keys, &waits, row);
			struct waits_change *change =
				AT_OR_PUSH(comparison->waits, number,
					   (struct waits_change){
						   .object = format_string("%s", row->object->name),
						   .kind = row->object->kind,
						   .is_idle = row->group == GROUP_IDLE });

			change->count += row->count;
			change->thread_seconds = fmax(change->thread_seconds, row->thread_seconds);
			(*AT_OR_PUSH(seconds, number, allocate(runs, sizeof(double))))[i] +=
				row->seconds;
		}
		waits_free(&waits);
	}
	for (size_t i = 0; i < seconds.count; i++) {
		judge(AT(comparison->waits, i), comparison, *AT(seconds, i));
		free(*AT(seconds, i));
	}
	SORT(comparison->waits, waits_compare_seconds);
	free(seconds.items);
	index_free(&keys);
}

void waits_change_add_sentences(string_list *sentences, const struct comparison *comparison)
{
	size_t said = 0, with_waits = runs_with_waits(comparison);

	if (with_waits > 0 && with_waits < comparison->runs.count)
		PUSH(*sentences,
		     format_string(
			     "Waits are not compared, since some runs were without --waits."));
	EACH(change, comparison->waits)
		if (change->has_changed && !change->is_idle && said++ < MOST_SENTENCES)
			PUSH(*sentences, format_string("Waiting for %s went from %.3f to %.3f s.",
						       change->object, change->seconds[BEFORE].mean,
						       change->seconds[AFTER].mean));
}

void waits_change_put_json(struct json *json, const struct comparison *comparison)
{
	if (runs_with_waits(comparison) < comparison->runs.count)
		return;
	JSON_EACH_OBJECT(json, "waits", change, comparison->waits) {
		json_text(json, "object", change->object);
		json_text(json, "kind", wait_kind_name(change->kind));
		json_number(json, "seconds_before", change->seconds[BEFORE].mean);
		json_number(json, "seconds_after", change->seconds[AFTER].mean);
		json_switch(json, "changed", change->has_changed);
	}
}
