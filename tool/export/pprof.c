/* pprof's profile.proto, gzipped.  It is complete: pprof needs none of the binaries. */
#include <string.h>
#include <zlib.h>

#include "tool/export/export.h"
#include "tool/model/display.h"
#include "tool/model/naming.h"
#include "tool/util/escape.h"
#include "tool/util/say.h"

/* Field numbers, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

typedef LIST(uint8_t) message;

struct writer {
	struct profile *profile;
	message whole;
	struct index strings, locations, functions;
	struct mapping {
		uint64_t start, size;
	} * mappings; /* by module */
	level_list levels;
	bool has_kernel_time;
};

static void put_varint(message *to, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		PUSH(*to, (uint8_t)(number | 0x80));
	PUSH(*to, (uint8_t)number);
}

static void put_number(message *to, unsigned field, uint64_t number)
{
	put_varint(to, field << 3 | WIRE_NUMBER);
	put_varint(to, number);
}

static void put_bytes(message *to, unsigned field, const uint8_t *bytes, size_t size)
{
	put_varint(to, field << 3 | WIRE_BYTES);
	put_varint(to, size);
	for (size_t i = 0; i < size; i++)
		PUSH(*to, bytes[i]);
}

/* Takes PART. */
static void put_message(message *to, unsigned field, message part)
{
	put_bytes(to, field, part.items, part.count);
	free(part.items);
}

/* A repeated field may come in pieces, so each string and location is written at its first use. */
static uint64_t string_id(struct writer *writer, const char *string)
{
	size_t before = writer->strings.keys.count;
	uint32_t id = index_add_string(&writer->strings, 0, string);

	if (id == before) {
		/* A strict reader refuses the whole file for one string that is not UTF-8. */
		char *text = as_text(string);

		put_bytes(&writer->whole, PROFILE_STRING, (const uint8_t *)text, strlen(text));
		free(text);
	}
	return id;
}

/* A value type and a label have the same shape. */
static message pair_of(struct writer *writer, const char *first, const char *second)
{
	message pair = { 0 };

	put_number(&pair, TYPE_NAME, string_id(writer, first));
	put_number(&pair, TYPE_UNIT, string_id(writer, second));
	return pair;
}

static uint64_t function_id(struct writer *writer, struct level level)
{
	const struct function *function = &writer->profile->functions.items[level.function];
	size_t before = writer->functions.keys.count;
	uint64_t file_id = string_id(writer, level.line.file ? level.line.file : "");
	uint64_t id = (uint64_t)index_add(&writer->functions, level.function, file_id) + 1;
	message entry = { 0 };

	if (id <= before)
		return id;
	put_number(&entry, FUNCTION_ID, id);
	put_number(&entry, FUNCTION_NAME, string_id(writer, function->display));
	/* pprof shortens a name in its own way if the two are the same. */
	if (function->symbol && strcmp(function->symbol, function->display) != 0)
		put_number(&entry, FUNCTION_SYMBOL, string_id(writer, function->symbol));
	put_number(&entry, FUNCTION_FILE, file_id);
	put_number(&entry, FUNCTION_LINE, (uint64_t)function->line);
	put_message(&writer->whole, PROFILE_FUNCTION, entry);
	return id;
}

/* The hook's address in a function that IS_ENTERED may be in inlined code, never called. */
static uint64_t location_id(struct writer *writer, struct location at, bool is_entered)
{
	size_t before = writer->locations.keys.count;
	uint64_t id = (uint64_t)index_add(&writer->locations, 2 * (uint64_t)at.module + is_entered,
					  at.address) +
		      1;
	message entry = { 0 };

	if (id <= before)
		return id;
	put_number(&entry, LOCATION_ID, id);
	put_number(&entry, LOCATION_MAPPING, at.module);
	put_number(&entry, LOCATION_ADDRESS, writer->mappings[at.module].start + at.address);
	naming_levels(writer->profile, at, &writer->levels);
	EACH(level, writer->levels) {
		message line = { 0 };

		if (is_entered && level != LAST(writer->levels))
			continue;
		put_number(&line, LINE_FUNCTION, function_id(writer, *level));
		put_number(&line, LINE_NUMBER, (uint64_t)level->line.number);
		put_message(&entry, LOCATION_LINE, line);
	}
	put_message(&writer->whole, PROFILE_LOCATION, entry);
	return id;
}

static void survey(struct writer *writer, struct location at)
{
	if (at.address >= writer->mappings[at.module].size)
		writer->mappings[at.module].size = at.address + 1;
	naming_levels(writer->profile, at, &writer->levels);
}

/* Find how far each module reaches, and the inlined functions, whose names must differ too. */
static void survey_all(struct writer *writer)
{
	struct profile *profile = writer->profile;

	writer->mappings = allocate(profile->modules.count, sizeof *writer->mappings);
	for (size_t i = 0; i < profile->modules.count; i++)
		writer->mappings[i].size = profile->modules.items[i].text_high;
	EACH(frame, profile->frames)
		survey(writer, frame->at);
	EACH(arc, profile->arcs) {
		survey(writer, arc->caller);
		survey(writer, arc->callee);
	}
	display_tell_apart(profile);
}

/*
 * Addresses in a profile are those in each file, which all begin near 0; but pprof has one address
 * space.  So each file is given a place there, at *NEXT, as if it were mapped from its first byte.
 */
static void put_mapping(struct writer *writer, uint32_t position, uint64_t *next)
{
	const uint64_t spacing = UINT64_C(1) << 32;
	const struct module *module = &writer->profile->modules.items[position];
	struct mapping *mapping = &writer->mappings[position];
	message entry = { 0 };

	mapping->start = *next;
	*next += (mapping->size / spacing + 1) * spacing;
	put_number(&entry, MAPPING_ID, position);
	put_number(&entry, MAPPING_START, mapping->start);
	put_number(&entry, MAPPING_LIMIT, mapping->start + mapping->size);
	put_number(&entry, MAPPING_FILE, string_id(writer, module->path));
	put_number(&entry, MAPPING_BUILD_ID, string_id(writer, module_build_id(module)));
	put_number(&entry, MAPPING_HAS_FUNCTIONS, true);
	for (unsigned field = MAPPING_HAS_FILES; field <= MAPPING_HAS_INLINES; field++)
		put_number(&entry, field, module->binary.knowledge == KNOWS_LINES);
	put_message(&writer->whole, PROFILE_MAPPING, entry);
}

/* Takes LOCATIONS.  SAMPLE is NULL for calls. */
static void put_sample(struct writer *writer, message locations, uint32_t thread,
		       const struct sample *sample, uint64_t calls)
{
	const struct time time = sample ? time_of(sample) : (struct time){ 0 };
	message entry = { 0 }, values = { 0 };

	put_varint(&values, export_units(time.all, (double)writer->profile->rate));
	put_varint(&values, calls);
	put_varint(&values, export_units(time.all, 1e9));
	if (writer->has_kernel_time) {
		put_varint(&values, export_units(time.kernel, 1e9));
		put_varint(&values, export_units(time.fault, 1e9));
	}
	put_message(&entry, SAMPLE_LOCATIONS, locations);
	put_message(&entry, SAMPLE_VALUES, values);
	put_message(&entry, SAMPLE_LABEL,
		    pair_of(writer, "thread", writer->profile->threads.items[thread].name));
	if (sample)
		put_message(&entry, SAMPLE_LABEL,
			    pair_of(writer, "state", sample->is_waiting ? "waiting" : "running"));
	if (sample && sample->mode != MODE_UNKNOWN)
		put_message(&entry, SAMPLE_LABEL,
			    pair_of(writer, "mode", cpu_mode_names[sample->mode]));
	put_message(&writer->whole, PROFILE_SAMPLE, entry);
}

static void put_samples(struct writer *writer)
{
	const struct profile *profile = writer->profile;

	EACH(sample, profile->samples) {
		message stack = { 0 };

		for (uint32_t at = sample->frame; at != NONE; at = profile->frames.items[at].caller)
			put_varint(&stack,
				   location_id(writer, profile->frames.items[at].at, false));
		put_sample(writer, stack, sample->thread, sample, 0);
	}
	EACH(arc, profile->arcs) {
		message stack = { 0 };

		put_varint(&stack, location_id(writer, arc->callee, true));
		put_varint(&stack, location_id(writer, arc->caller, false));
		put_sample(writer, stack, arc->thread, NULL, arc->count);
	}
}

static void write_gzipped(FILE *out, const message *whole)
{
	enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8 };
	z_stream stream = { .next_in = whole->items, .avail_in = (uInt)whole->count };
	uint8_t buffer[65536];

	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		fail("out of memory");
	for (int state = Z_OK; state == Z_OK;) {
		stream.next_out = buffer;
		stream.avail_out = sizeof buffer;
		state = deflate(&stream, Z_FINISH);
		fwrite(buffer, 1, sizeof buffer - stream.avail_out, out);
	}
	deflateEnd(&stream);
}

void export_pprof(FILE *out, struct profile *profile, const struct summary *summary)
{
	struct writer writer = { .profile = profile,
				 .has_kernel_time = kernel_time_is_known(profile, summary->time) };
	char *memory = memory_use_sentence(memory_use_of(profile));
	const struct process *process = profile_first_process(profile);
	const char *time = profile->has_waiting ? "wall" : "cpu";
	message *whole = &writer.whole;
	uint64_t next = 0;

	survey_all(&writer);
	string_id(&writer, "");
	put_message(whole, PROFILE_SAMPLE_TYPE, pair_of(&writer, "samples", "count"));
	put_message(whole, PROFILE_SAMPLE_TYPE, pair_of(&writer, "calls", "count"));
	put_message(whole, PROFILE_SAMPLE_TYPE, pair_of(&writer, time, "nanoseconds"));
	if (writer.has_kernel_time) {
		put_message(whole, PROFILE_SAMPLE_TYPE, pair_of(&writer, "kernel", "nanoseconds"));
		put_message(whole, PROFILE_SAMPLE_TYPE, pair_of(&writer, "faults", "nanoseconds"));
	}
	if (memory)
		put_number(whole, PROFILE_COMMENT, string_id(&writer, memory));
	free(memory);
	put_message(whole, PROFILE_PERIOD_TYPE, pair_of(&writer, time, "nanoseconds"));
	put_number(whole, PROFILE_DEFAULT_TYPE, string_id(&writer, time));
	put_number(whole, PROFILE_PERIOD, profile->rate ? 1000000000 / profile->rate : 0);
	put_number(whole, PROFILE_TIME, process->numbers[PROCESS_STARTED_UNIX_NS]);
	put_number(whole, PROFILE_DURATION, process->numbers[PROCESS_ELAPSED_NS]);
	/* Readers take the first mapping for the program. */
	if (process->executable != NO_MODULE)
		put_mapping(&writer, process->executable, &next);
	for (uint32_t i = NO_MODULE + 1; i < profile->modules.count; i++)
		if (i != process->executable)
			put_mapping(&writer, i, &next);
	put_samples(&writer);
	write_gzipped(out, whole);
	free(whole->items);
	free(writer.mappings);
	free(writer.levels.items);
	index_free(&writer.strings);
	index_free(&writer.locations);
	index_free(&writer.functions);
}
