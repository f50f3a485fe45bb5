#include "libgmon/output/contents.h"

#include "base/process/image.h"
#include "base/process/losses.h"
#include "base/process/settings.h"
#include "format/gmon_out.h"
#include "libgmon/output/call_totals.h"
#include "profil/collect/samples.h"

static struct gmon_out_bin bin_at(const void *histogram, size_t index)
{
	const struct tally_entry *bin = tally_at(histogram, index);

	return (struct gmon_out_bin){ bin->key.a, bin->sum };
}

/* gprof adds a bin's records in an int. */
static void count_overfull_bins(const struct tally *histogram)
{
	uint64_t overfull = 0, known = losses_count(LOSS_FULL_BINS);

	for (size_t i = 0; i < tally_size(histogram); i++)
		overfull += tally_at(histogram, i)->sum > INT32_MAX;
	if (overfull > known)
		losses_add(LOSS_FULL_BINS, overfull - known);
}

void contents_of_gmon_out(struct sink *sink)
{
	struct tally *bins = &sample_totals.histogram;
	uintptr_t bias = image.object.bias;
	/* A range that was given by hand may reach beyond the object. */
	uintptr_t low = image.low > bias ? image.low - bias : 0;
	uintptr_t high = image.high > bias + low ? image.high - bias : low + 1;
	struct gmon_out_histogram histogram = {
		low, high, (uint32_t)settings.rate, tally_size(bins), bin_at, bins
	};
	struct gmon_out_writer writer;

	tally_sort(bins);
	count_overfull_bins(bins);
	gmon_out_begin(&writer, sink, GMON_OUT_NATIVE);
	for (size_t i = 0; i < tally_size(&call_totals.arcs); i++)
		gmon_out_note_caller(&writer, &histogram, tally_at(&call_totals.arcs, i)->key.a);
	gmon_out_put_histogram(&writer, &histogram);
	for (size_t i = 0; i < tally_size(&call_totals.arcs); i++) {
		const struct tally_entry *arc = tally_at(&call_totals.arcs, i);

		gmon_out_put_arc(&writer, arc->key.a, arc->key.b, arc->sum);
	}
	gmon_out_end(&writer, image.object.stand_in - bias);
}
