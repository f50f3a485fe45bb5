/* Callgrind's format, for callgrind_annotate and KCachegrind.  Costs are microseconds. */
#include <inttypes.h>
#include <string.h>

#include "tool/export/export.h"
#include "tool/model/naming.h"
#include "tool/util/escape.h"

/* A function's own time on one line, or its calls of one other function from there. */
struct cost {
	uint32_t function, callee; /* NONE for its own time */
	struct line line;
	uint64_t calls;
	struct time time;
	bool is_sampled;
};

struct writer {
	FILE *out;
	struct profile *profile;
	struct index objects, files, functions;
	struct index pair_keys, cost_keys, cost_files;
	LIST(uint32_t) counted_costs; /* by function and callee: a cost that has calls, or NONE */
	LIST(struct cost) costs;
	bool has_kernel_time;
	const char *file; /* that lines are now in */
};

/*
 * Readers take a call's count of 0 to mean that its cost is the caller's own, so an uncounted call
 * is written as 1.  To keep the counts exact, a pair that has any gets no new line for time alone.
 */
static uint32_t cost_for(struct writer *writer, struct location at, uint32_t callee,
			 bool is_counted)
{
	uint32_t pair = index_add(&writer->pair_keys, at.function, callee);
	struct line line = { 0 };

	/* Without --inline, inlined code stays in the function that has it, under its own file. */
	if (writer->profile->options.with_inlines)
		line = naming_line(writer->profile, at);
	else
		line.file = binary_source(&writer->profile->modules.items[at.module].binary,
					  at.address, &line.number);

	uint64_t place = (uint64_t)index_add(&writer->cost_files, (uintptr_t)line.file, 0) << 32 |
			 (uint32_t)line.number;
	uint32_t *counted = AT_OR_PUSH(writer->counted_costs, pair, NONE);

	if (!is_counted && *counted != NONE && index_find(&writer->cost_keys, pair, place) == NONE)
		return *counted;

	uint32_t position = index_add(&writer->cost_keys, pair, place);

	if (position == writer->costs.count)
		PUSH(writer->costs, (struct cost){ at.function, callee, line, .calls = 0 });
	if (is_counted)
		*counted = position;
	return position;
}

/*
 * Readers sum the calls of a function for its inclusive cost.  So in a recursion a sample counts
 * only for the outermost call.
 */
static void sum_costs(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	uint32_t *call_of_frame = allocate(profile->frames.count, sizeof *call_of_frame);
	const struct sample **last_samples = allocate(profile->functions.count, sizeof(void *));
	LIST(uint32_t) path = { 0 };

	EACH(arc, profile->arcs) {
		uint32_t cost = cost_for(writer, arc->caller, arc->callee.function, true);

		AT(writer->costs, cost)->calls += arc->count;
	}
	EACH(frame, profile->frames)
		if (frame->caller != NONE)
			call_of_frame[frame - profile->frames.items] =
				cost_for(writer, AT(profile->frames, frame->caller)->at,
					 frame->at.function, false);
	EACH(sample, profile->samples) {
		uint32_t own =
			cost_for(writer, AT(profile->frames, sample->frame)->at, NONE, false);

		time_add(&AT(writer->costs, own)->time, time_of(sample));
		AT(writer->costs, own)->is_sampled = true;
		for (uint32_t at = sample->frame; AT(profile->frames, at)->caller != NONE;
		     at = AT(profile->frames, at)->caller)
			PUSH(path, call_of_frame[at]);
		for (; path.count > 0; path.count--) {
			struct cost *call = AT(writer->costs, *LAST(path));

			call->is_sampled = true;
			if (last_samples[call->callee] != sample)
				time_add(&call->time, time_of(sample));
			last_samples[call->callee] = sample;
		}
	}
	free(call_of_frame);
	free(last_samples);
	free(path.items);
}

/* A name is spelled out at its first use, and after that goes by its number. */
static void put_name(struct writer *writer, const char *key, struct index *known, uint32_t scope,
		     const char *name)
{
	size_t before = known->keys.count;
	uint32_t number = index_add_string(known, scope, name);

	fprintf(writer->out, "%s=(%" PRIu32 ")%s", key, number + 1, number == before ? " " : "");
	if (number == before)
		put_text(writer->out, *name ? name : "???");
	fputc('\n', writer->out);
}

static const char *home_of(const struct function *function)
{
	return function->file && function->line ? function->file : "???";
}

static void put_caller(struct writer *writer, uint32_t position)
{
	const struct function *function = &writer->profile->functions.items[position];

	fputc('\n', writer->out);
	put_name(writer, "ob", &writer->objects, 0, module_of(writer->profile, position)->path);
	put_name(writer, "fl", &writer->files, 0, writer->file = home_of(function));
	put_name(writer, "fn", &writer->functions, position, function->display);
}

static void put_callee(struct writer *writer, const struct cost *cost)
{
	const struct function *function = &writer->profile->functions.items[cost->callee];

	/* callgrind_annotate shows only lines with a cost of their own, even if it is 0. */
	fprintf(writer->out, "%d 0\n", cost->line.number);
	put_name(writer, "cob", &writer->objects, 0,
		 module_of(writer->profile, cost->callee)->path);
	/* callgrind_annotate would list the function twice, with its path spelled in two ways. */
	if (strcmp(home_of(function), writer->file) != 0)
		put_name(writer, "cfi", &writer->files, 0, home_of(function));
	put_name(writer, "cfn", &writer->functions, cost->callee, function->display);
	fprintf(writer->out, "calls=%" PRIu64 " %d\n", cost->calls ? cost->calls : 1,
		function->line);
}

static void put_time(const struct writer *writer, struct time time)
{
	fprintf(writer->out, " %" PRIu64, export_units(time.all, 1e6));
	if (writer->has_kernel_time)
		fprintf(writer->out, " %" PRIu64 " %" PRIu64, export_units(time.kernel, 1e6),
			export_units(time.fault, 1e6));
	fputc('\n', writer->out);
}

static void put_cost(struct writer *writer, const struct cost *cost)
{
	const char *home = home_of(&writer->profile->functions.items[cost->function]);
	const char *file = cost->line.file ? cost->line.file : home;

	if (strcmp(file, writer->file) != 0)
		put_name(writer, strcmp(file, home) == 0 ? "fe" : "fi", &writer->files, 0, file);
	writer->file = file;
	if (cost->callee != NONE)
		put_callee(writer, cost);
	fprintf(writer->out, "%d", cost->line.number);
	put_time(writer, cost->time);
}

static int compare_costs(const void *left_item, const void *right_item)
{
	const struct cost *left = left_item, *right = right_item;
	int order = ORDER(left->function, right->function);

	order = order ? order
		      : strcmp(left->line.file ? left->line.file : "",
			       right->line.file ? right->line.file : "");
	order = order ? order : ORDER(left->line.number, right->line.number);
	return order ? order : ORDER(left->callee, right->callee);
}

void export_callgrind(FILE *out, struct profile *profile, const struct summary *summary)
{
	struct writer writer = { .out = out,
				 .profile = profile,
				 .file = "",
				 .has_kernel_time = kernel_time_is_known(profile, summary->time) };
	char *memory = memory_use_sentence(memory_use_of(profile));
	struct index *const indexes[] = {
		&writer.objects,   &writer.files,     &writer.functions,
		&writer.pair_keys, &writer.cost_keys, &writer.cost_files
	};
	uint32_t function = NONE;

	fputs("# callgrind format\nversion: 1\ncreator: gmon " PACKAGE_VERSION "\ncmd: ", out);
	put_text(out, profile_first_process(profile)->command);
	if (memory)
		fprintf(out, "\ndesc: %s", memory);
	fprintf(out,
		"\ndesc: Note: calls of code that was not built with -pg are shown as 1\n"
		"positions: line\nevents: Microseconds%s\nsummary:",
		writer.has_kernel_time ? " KernelMicroseconds FaultMicroseconds" : "");
	put_time(&writer, summary->time);
	free(memory);
	sum_costs(&writer);
	SORT(writer.costs, compare_costs);
	EACH(cost, writer.costs) {
		if (!cost->is_sampled && cost->calls == 0)
			continue;
		if (cost->function != function)
			put_caller(&writer, function = cost->function);
		put_cost(&writer, cost);
	}
	free(writer.counted_costs.items);
	free(writer.costs.items);
	for (size_t i = 0; i < COUNT_OF(indexes); i++)
		index_free(indexes[i]);
}
