#include "tool/report/spread.h"

#include <math.h>

/* One group's figures for a function. */
struct tally {
	struct time of[MEASURES];
	size_t last_sample; /* that was added to the total, plus 1 */
	bool is_touched;
};

struct tallies {
	struct tally *by_function;
	LIST(uint32_t) touched;
};

static struct tally *tally_of(struct tallies *tallies, uint32_t function)
{
	struct tally *tally = &tallies->by_function[function];

	if (!tally->is_touched)
		PUSH(tallies->touched, function);
	tally->is_touched = true;
	return tally;
}

static void add_sample(struct tallies *tallies, const struct profile *profile,
		       const struct summary *summary, size_t position)
{
	const struct sample *sample = &profile->samples.items[position];
	const struct node *nodes = summary->nodes.items;
	uint32_t node = summary->node_of_frame[sample->frame];

	time_add(&tally_of(tallies, nodes[node].function)->of[MEASURE_SELF], time_of(sample));
	for (; node != NONE; node = nodes[node].parent) {
		struct tally *tally = tally_of(tallies, nodes[node].function);

		if (tally->last_sample != position + 1)
			time_add(&tally->of[MEASURE_TOTAL], time_of(sample));
		tally->last_sample = position + 1;
	}
}

static void add_to_range(struct range *range, struct time time, uint32_t group)
{
	if (time.all <= 0)
		return;
	if (range->groups_with_any++ == 0 || time.all < range->least.all)
		range->least = time;
	if (time.all > range->most.all) {
		range->most = time;
		range->group_with_most = group;
	}
	time_add(&range->sum, time);
}

static void finish_group(struct spread *spreads, struct tallies *tallies, uint32_t group)
{
	EACH(function, tallies->touched) {
		for (enum measure measure = 0; measure < MEASURES; measure++)
			add_to_range(&spreads[*function].of[measure],
				     tallies->by_function[*function].of[measure], group);
		tallies->by_function[*function] = (struct tally){ 0 };
	}
	tallies->touched.count = 0;
}

/* Samples and then arcs are numbered as one list. */
static uint32_t group_of(const struct profile *profile, const struct groups *groups, size_t item)
{
	size_t samples = profile->samples.count;

	return groups->of_thread[item < samples ? profile->samples.items[item].thread
						: profile->arcs.items[item - samples].thread];
}

struct spread *spread_measure(const struct profile *profile, const struct summary *summary,
			      const struct groups *groups)
{
	size_t samples = profile->samples.count, items = samples + profile->arcs.count;
	size_t count = groups->first_threads.count;
	struct spread *spreads = allocate(profile->functions.count, sizeof *spreads);
	struct tallies tallies = { .by_function = allocate(profile->functions.count,
							   sizeof(struct tally)) };

	/* Each group's items are linked, by their numbers plus 1, to sum one group at a time. */
	uint32_t *first = allocate(count, sizeof *first), *next = allocate(items, sizeof *next);

	for (size_t i = 0; i < items; i++) {
		uint32_t group = group_of(profile, groups, i);

		if (group != NONE) {
			next[i] = first[group];
			first[group] = (uint32_t)i + 1;
		}
	}
	for (uint32_t group = 0; group < count; group++) {
		for (size_t link = first[group]; link; link = next[link - 1]) {
			const struct arc *arc =
				link > samples ? AT(profile->arcs, link - 1 - samples) : NULL;

			if (arc)
				tally_of(&tallies, arc->callee.function)->of[MEASURE_CALLS].all +=
					(double)arc->count;
			else
				add_sample(&tallies, profile, summary, link - 1);
		}
		finish_group(spreads, &tallies, group);
	}
	for (size_t i = 0; i < profile->functions.count; i++)
		for (enum measure measure = 0; measure < MEASURES; measure++)
			if (spreads[i].of[measure].groups_with_any < count)
				spreads[i].of[measure].least = (struct time){ 0 };
	free(first);
	free(next);
	free(tallies.by_function);
	free(tallies.touched.items);
	return spreads;
}

/*
 * Twice the root of a count of samples has a standard deviation of 1, and the largest of N normal
 * variables is seldom more than the root of 2 ln N deviations above their mean.
 */
bool spread_is_uneven(const struct range *range, size_t count)
{
	double mean = range->sum.all / (double)count;

	if (range->sum.variance <= 0)
		return range->most.all > mean;

	double sample = range->sum.variance / range->sum.all;

	return 2 * (sqrt(range->most.all / sample) - sqrt(mean / sample + 1)) >
	       sqrt(2 * log((double)count)) + 1;
}
