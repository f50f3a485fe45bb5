#include "tool/load/load_gmon_out.h"

#include "format/gmon_out_read.h"
#include "tool/load/program_fit.h"
#include "tool/model/module.h"

static void add_time(struct profile *profile, uint32_t executable, uint64_t address, double seconds,
		     uint32_t rate)
{
	PUSH(profile->frames, (struct frame){ { executable, NONE, address }, .caller = NONE });
	PUSH(profile->samples, (struct sample){ .thread = (uint32_t)profile->threads.count - 1,
						.frame = (uint32_t)profile->frames.count - 1,
						.seconds = seconds,
						.variance = seconds / rate });
}

/* A wide bin may hold the end of one function and the start of the next, which share it. */
static void add_bin(struct profile *profile, uint32_t executable, long double low,
		    long double width, unsigned samples, uint32_t rate)
{
	double seconds = (double)samples / rate;
	const symbol_list *symbols = &profile_open_module(profile, executable)->symbols;
	size_t rank = RANK(*symbols, (uint64_t)low);
	long double border =
		rank < symbols->count ? (long double)symbols->items[rank].start : low + width;
	double share = border < low + width ? (double)((border - low) / width) : 1;

	/* No sample falls in the padding between functions. */
	if (share < 1 && !symbols_find(symbols, (uint64_t)low))
		share = 0;
	if (share > 0)
		add_time(profile, executable, (uint64_t)low, seconds * share, rate);
	if (share < 1)
		add_time(profile, executable, (uint64_t)border, seconds * (1 - share), rate);
}

static void add_histogram(struct profile *profile, uint32_t executable,
			  const struct gmon_out_reader *reader,
			  const struct gmon_out_record *histogram)
{
	long double width = (long double)(histogram->high - histogram->low) / histogram->count;
	size_t bin = 0;

	if (histogram->rate > profile->rate)
		profile->rate = histogram->rate;
	if (histogram->high - histogram->low != histogram->count * GMON_OUT_BIN_WIDTH)
		profile->has_vague_callers = true;
	for (unsigned samples; (samples = gmon_out_next_bin(reader, histogram, &bin)); bin++)
		add_bin(profile, executable, histogram->low + width * bin, width, samples,
			histogram->rate);
}

static void add_process(struct profile *profile, uint32_t executable)
{
	struct module *module = &profile->modules.items[executable];

	module->is_executable = true;
	profile->is_plain = true;
	PUSH(profile->threads, (struct thread){ .name = format_string("%s", module->name),
						.process = (uint32_t)profile->processes.count });
	PUSH(profile->processes, (struct process){ .name = format_string("%s", module->name),
						   .host = copy_string(NULL, 0),
						   .command = format_string("%s", module->path),
						   .executable = executable });
}

/* A pack carries the warning, since it lacks most of what the check needs. */
static void check_fit(struct profile *profile, const struct input *input, uint32_t executable)
{
	struct module *module = profile_open_module(profile, executable);
	char *misfit =
		module->misfit || (!module->binary.code && module->doubt)
			? NULL
			: program_misfit(input, &module->binary, &module->symbols, module->path);

	if (!misfit)
		return;
	module->misfit = pool_add(&profile->saved.strings, misfit);
	if (profile->options.keeps_files) {
		char *both = format_string("%s%s%s", misfit, module->doubt ? "; " : "",
					   module->doubt ? module->doubt : "");

		module->doubt = pool_add(&profile->saved.strings, both);
		free(both);
		module_warn(profile, "wrong-program", misfit);
	} else {
		free(misfit);
	}
}

const char *load_gmon_out(struct profile *profile, const struct input *input, uint32_t executable,
			  size_t *offset)
{
	struct gmon_out_reader reader;
	struct gmon_out_record record;

	if (executable != NONE) {
		add_process(profile, executable);
		check_fit(profile, input, executable);
	}
	gmon_out_open(&reader, input->bytes, input->size);
	while (gmon_out_next(&reader, &record)) {
		if (executable == NONE || record.count == 0)
			continue;
		if (record.tag == GMON_OUT_HISTOGRAM)
			add_histogram(profile, executable, &reader, &record);
		if (record.tag != GMON_OUT_ARC)
			continue;
		profile->modules.items[executable].has_calls = true;
		PUSH(profile->arcs,
		     (struct arc){ { executable, NONE, record.low },
				   { record.high >> LIBRARY_ADDRESS_BITS ? NO_MODULE : executable,
				     NONE, record.high },
				   (uint32_t)profile->threads.count - 1,
				   NONE,
				   record.count,
				   0 });
	}
	*offset = reader.record_start;
	return reader.error;
}
