#include "tool/totals.h"

#include "tool/output.h"
#include "tool/say.h"

void totals_cover(struct totals *totals, uint64_t low, uint64_t high)
{
	if (low >= high)
		return;
	if (low < totals->low || totals->high == 0)
		totals->low = low;
	if (high > totals->high)
		totals->high = high;
}

void totals_add_time(struct totals *totals, uint64_t address, long double seconds)
{
	uint64_t bin = address - address % GMON_OUT_BIN_WIDTH;
	uint32_t position = index_add(&totals->bin_addresses, bin, 0);

	if (position == totals->seconds.count) {
		PUSH(totals->seconds, 0);
		totals_cover(totals, bin, bin + 1);
	}
	totals->seconds.items[position] += seconds;
}

void totals_add_calls(struct totals *totals, uint64_t caller, uint64_t callee, uint64_t calls)
{
	uint32_t position = index_add(&totals->arc_addresses, caller, callee);

	if (position == totals->calls.count)
		PUSH(totals->calls, 0);
	totals->calls.items[position] += calls;
}

static struct gmon_out_bin bin_at(const void *bins, size_t index)
{
	return ((const struct gmon_out_bin *)bins)[index];
}

/* What rounding takes from a bin goes to the next, so that no function gains or loses a sample. */
static struct gmon_out_bin *whole_samples(const struct totals *totals, uint32_t rate)
{
	struct gmon_out_bin *bins = allocate(totals->seconds.count, sizeof *bins);
	long double carried = 0;

	for (size_t i = 0; i < totals->seconds.count; i++)
		bins[i] = (struct gmon_out_bin){ totals->bin_addresses.keys.items[i].a, i };
	list_sort(bins, totals->seconds.count, sizeof *bins, list_compare_keys);
	for (size_t i = 0; i < totals->seconds.count; i++) {
		long double samples = totals->seconds.items[bins[i].samples] * rate + carried;

		bins[i].samples = samples > 0 ? (uint64_t)(samples + 0.5L) : 0;
		carried = samples - (long double)bins[i].samples;
	}
	return bins;
}

void totals_write(struct totals *totals, const char *path, struct gmon_out_target target,
		  uint32_t rate)
{
	struct gmon_out_bin *bins = whole_samples(totals, rate);
	struct gmon_out_histogram histogram = { totals->low, totals->high ? totals->high : 1,
						rate,	     totals->seconds.count,
						bin_at,	     bins };
	struct gmon_out_writer writer;

	for (size_t i = 0; i < totals->seconds.count; i++)
		if (bins[i].samples > INT32_MAX)
			fail("cannot write %s: one address has more samples than gprof can add",
			     path);

	struct output output = output_open(path);

	gmon_out_begin(&writer, output_sink(output.stream), target);
	gmon_out_put_histogram(&writer, &histogram);
	for (size_t i = 0; i < totals->calls.count; i++)
		gmon_out_put_arc(&writer, totals->arc_addresses.keys.items[i].a,
				 totals->arc_addresses.keys.items[i].b, totals->calls.items[i]);
	gmon_out_end(&writer, totals->any_function);
	sink_flush(writer.sink);
	output_close(&output);
	free(bins);
	free(totals->seconds.items);
	free(totals->calls.items);
	index_free(&totals->bin_addresses);
	index_free(&totals->arc_addresses);
}
