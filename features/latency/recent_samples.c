#include "features/latency/recent_samples.h"

#include "base/util/bounds.h"
#include "base/util/random.h"

/* At first, two samples are joined if they are no further apart than this part of their age. */
enum { FINEST_PART = 128 };

/* Chance chooses between the two by weight, so no stack gains on average. */
static void join(struct recent_sample *kept, struct recent_sample other)
{
	int64_t ns = kept->ns + other.ns;

	if ((int64_t)(random_next() % (uint64_t)ns) < other.ns)
		*kept = other;
	kept->ns = ns;
}

/* A PART of 0 joins every pair. */
static void thin(struct recent_samples *recent, int64_t now, int64_t part)
{
	struct recent_sample *items = recent->items;
	size_t kept = 0;

	for (size_t i = 0; i < recent->count; i++) {
		struct recent_sample sample = items[i];
		const struct recent_sample *next = &items[i + 1];

		if (i + 1 < recent->count &&
		    part * most(next->moment - sample.moment, sample.ns + next->ns) <=
			    most(now - next->moment, 0))
			join(&sample, items[++i]);
		items[kept++] = sample;
	}
	recent->count = kept;
}

void recent_samples_add(struct recent_samples *recent, struct recent_sample sample)
{
	if (recent->count == MOST_RECENT_SAMPLES)
		for (int64_t part = FINEST_PART; recent->count > MOST_RECENT_SAMPLES * 3 / 4;
		     part /= 2)
			thin(recent, sample.moment, part);
	sample.ns = most(sample.ns, 1);
	recent->items[recent->count++] = sample;
}

size_t recent_samples_choose(const struct recent_samples *recent, bool is_blocked, int64_t start,
			     int64_t end, struct recent_sample *chosen, size_t room)
{
	const struct recent_sample *last = recent->items + recent->count, *each = last;
	size_t count = 0;

	while (each > recent->items && each[-1].moment >= start)
		each--;
	for (; each < last; each++) {
		if (each->is_blocked != is_blocked || each->moment > end)
			continue;

		size_t same = 0, lightest = 0;

		for (; same < count &&
		       (chosen[same].frame != each->frame || chosen[same].mode != each->mode);
		     same++)
			lightest = chosen[same].ns < chosen[lightest].ns ? same : lightest;
		if (same == count && count < room)
			chosen[count++] = *each;
		else
			join(&chosen[same < count ? same : lightest], *each);
	}
	return count;
}
