/* gmon dump: a file's records as they are, up to any damage. */
#include <inttypes.h>
#include <string.h>

#include "format/detail_read.h"
#include "format/gmon_out_read.h"
#include "tool/commands/commands.h"
#include "tool/elf/binary.h"
#include "tool/load/version_1.h"
#include "tool/model/run_record.h"
#include "tool/util/escape.h"
#include "tool/util/json.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The names of each type's fields.  One that starts with # is shown in hex. */
static const struct {
	const char *type;
	const char *const *numbers, *const *strings;
} layouts[DETAIL_TYPES] = {
	[DETAIL_PROCESS] = { "process",
			     NAMES("pid", "parent_pid", "started_unix_ns", "started_monotonic_ns",
				   "elapsed_ns", "rate", "wall_clock", "ending", "signal", "cpu_ns",
				   "sampled_ns", "profiler_ns", "paused_ns", "has_log",
				   "rank_plus_one", "cpu_before_ns", "children_cpu_ns", "hook_ns",
				   "was_reset", "left_out_ns", "achieved_rate", "run", "ranks",
				   "has_modes", "minor_faults_plus_one", "major_faults",
				   "peak_bytes", "exit_status", "attached", "age_ns",
				   "planning_ns"),
			     NAMES("name", "host", "command") },
	[DETAIL_MODULE] = { "module",
			    NAMES("#bias", "#text_low", "#text_high", "#stand_in", "loaded_ns",
				  "unloaded_ns"),
			    NAMES("path", "#build_id") },
	[DETAIL_THREAD] = { "thread",
			    NAMES("id", "tid", "started_ns", "ended_ns", "cpu_ns", "user_ns",
				  "kernel_ns", "runqueue_ns", "blocked_ns", "grouped",
				  "unreliable_ns"),
			    NAMES("name") },
	[DETAIL_FRAME] = { "frame", NAMES("caller", "module", "#address"), NULL },
	[DETAIL_SAMPLES] = { "samples",
			     NAMES("thread", "frame", "waiting", "count", "variance", "mode"),
			     NULL },
	[DETAIL_ARC] = { "arc",
			 NAMES("thread", "caller_module", "#caller", "callee_module", "#callee",
			       "count"),
			 NULL },
	[DETAIL_LOSS] = { "loss", NAMES("count"), NAMES("name", "description") },
	[DETAIL_EVENT] = { "event", NAMES("kind", "thread", "time_ns"), NAMES("text") },
	[DETAIL_COVERAGE] = { "coverage",
			      NAMES("module", "functions", "exact", "code_bytes", "unknown_bytes"),
			      NAMES("problem") },
	[DETAIL_INEXACT] = { "inexact", NAMES("module", "#address", "obstacle", "lower_bound"),
			     NULL },
	[DETAIL_IMPORT] = { "import",
			    NAMES("module", "#address", "target_module", "#target", "lower_bound",
				  "taken"),
			    NAMES("name") },
	[DETAIL_TIMED] = { "timed",
			   NAMES("module", "#address", "unfinished", "total_ns", "longest_ns",
				 "stray_ends", "quick_ns", "quick_blocked_ns"),
			   NAMES("label") },
	[DETAIL_BUCKET] = { "bucket", NAMES("low_ns", "width_ns", "calls"), NULL },
	[DETAIL_SLOW_CALL] = { "slow_call",
			       NAMES("thread", "start_ns", "ns", "caller_module", "#caller",
				     "moved", "running_ns", "runqueue_ns", "unsure_ns", "faults",
				     "major_faults", "sleeps"),
			       NULL },
	[DETAIL_SLOW_STACK] = { "slow_stack", NAMES("frame", "blocked", "ns", "mode"), NULL },
	[DETAIL_HAS_WAITS] = { "has_waits", NULL, NULL },
	[DETAIL_WAIT_SITE] = { "wait_site", NAMES("kind", "module", "#address", "frame"), NULL },
	[DETAIL_BLAME] = { "blame", NAMES("site", "holder", "holders_site", "cause", "timed_out"),
			   NULL },
	[DETAIL_OPEN_WAIT] = { "open_wait",
			       NAMES("thread", "site", "began_ns", "from_ns", "until_ns", "count",
				     "owner"),
			       NULL },
	[DETAIL_COUNTER] = { "counter", NAMES("kind"), NULL },
	[DETAIL_SLICE] = { "slice",
			   NAMES("thread", "start_ns", "end_ns", "cpu_ns", "user_ns",
				 "runqueue_ns"),
			   NULL },
};

/* NULL for text. */
static struct json *json;

static void begin_record(const char *type)
{
	if (json) {
		json_open(json, NULL, '{');
		json_text(json, "type", type);
	} else {
		fputs(type, stdout);
	}
}

static void end_record(void)
{
	if (json)
		json_close(json, '}');
	else
		putchar('\n');
}

static void put_number(const char *name, uint64_t number)
{
	bool in_hex = *name == '#';

	if (json)
		json_count(json, name + in_hex, number);
	else
		printf(in_hex ? " %s=0x%" PRIx64 : " %s=%" PRIu64, name + in_hex, number);
}

static void put_string(const char *name, const void *bytes, size_t size)
{
	bool in_hex = *name == '#';
	char *text = in_hex ? binary_hex(bytes, size) : copy_string(bytes, size);

	for (size_t i = 0; i + 1 < size; i++)
		if (!text[i])
			text[i] = ' ';
	if (json) {
		json_text(json, name + in_hex, text);
	} else {
		printf(" %s=", name + in_hex);
		put_json(stdout, text);
	}
	free(text);
}

/* The name of a field, or one made of STEM for a field that has none. */
static const char *name_at(const char *const *names, size_t position, const char *stem)
{
	static char made[32];
	size_t known = 0;

	while (names && names[known])
		known++;
	if (position < known)
		return names[position];
	snprintf(made, sizeof made, "%s%zu", stem, position - known + 1);
	return made;
}

static void dump_item(const struct detail_item *item, uint64_t ids[DETAIL_TYPES])
{
	if (item->type == DETAIL_END || item->type >= DETAIL_TYPES) {
		begin_record("unknown");
		put_number("number", item->type);
		end_record();
		return;
	}
	begin_record(layouts[item->type].type);
	if (item->type == DETAIL_MODULE || item->type == DETAIL_FRAME ||
	    item->type == DETAIL_COUNTER || item->type == DETAIL_WAIT_SITE ||
	    item->type == DETAIL_BLAME)
		put_number("id", ++ids[item->type]);
	for (size_t i = 0; i < item->number_count; i++)
		put_number(name_at(layouts[item->type].numbers, i, "value"), item->numbers[i]);
	for (size_t i = 0; i < item->string_count && item->type != DETAIL_SLICE; i++)
		put_string(name_at(layouts[item->type].strings, i, "string"),
			   item->strings[i].bytes, item->strings[i].size);
	end_record();
}

static void begin_header(const struct input *input, const char *format, uint64_t version)
{
	begin_record("header");
	put_string("file", input->path, strlen(input->path));
	put_string("format", format, strlen(format));
	put_number("version", version);
}

/* Samples and calls are shown in full, with the fields that they have in version 1. */
static void dump_amounts(struct counters *counters, const struct detail_item *slice,
			 uint64_t ids[DETAIL_TYPES])
{
	struct counted counted;

	counters_open_slice(counters, slice);
	while (counters_next(counters, &counted)) {
		struct detail_item item = version_1_item(slice->numbers[SLICE_THREAD], &counted);

		if (item.type != DETAIL_END) {
			dump_item(&item, ids);
			continue;
		}
		begin_record("amount");
		put_number("counter", counted.id);
		put_number("count", counted.count);
		end_record();
	}
}

static const char *dump_detail(const struct input *input, size_t *offset)
{
	uint64_t ids[DETAIL_TYPES] = { 0 };
	struct detail_reader reader;
	struct detail_item item;
	struct counters counters = { 0 };

	detail_open(&reader, input->bytes, input->size);
	if (!reader.error) {
		begin_header(input, "detail", reader.version);
		end_record();
	}
	while (!ferror(stdout) && !counters.error && detail_next(&reader, &item)) {
		dump_item(&item, ids);
		if (item.type == DETAIL_COUNTER)
			counters_add(&counters, &item);
		else if (item.type == DETAIL_SLICE)
			dump_amounts(&counters, &item, ids);
	}
	free(counters.known.items);
	*offset = reader.record_start;
	return counters.error ? counters.error : reader.error;
}

static const char *dump_run(const struct input *input, size_t *offset)
{
	run_list runs = { 0 };
	const char *problem = run_record_read(&runs, input, offset);

	EACH(run, runs) {
		begin_record("run");
		put_number("started_unix_ns", run->started);
		put_number("ended_unix_ns", run->ended);
		put_number("cpu_ns", run->cpu_ns);
		put_number("id", run->id);
		put_string("host", run->host, strlen(run->host));
		end_record();
		EACH(seen, run->sightings) {
			begin_record("sighting");
			put_number("pid", seen->pid);
			put_number("first_unix_ns", seen->first_seen);
			put_number("last_unix_ns", seen->last_seen);
			put_number("cpu_ns", seen->cpu_ns);
			put_number("still_running", seen->is_running);
			put_string("name", seen->name, strlen(seen->name));
			put_string("obstacle", seen->obstacle, strlen(seen->obstacle));
			end_record();
		}
	}
	run_records_free(&runs);
	return problem;
}

static void dump_histogram(const struct gmon_out_reader *reader,
			   const struct gmon_out_record *record)
{
	long double width = (long double)(record->high - record->low) / record->count;
	size_t bin = 0;

	begin_record("histogram");
	put_number("#low", record->low);
	put_number("#high", record->high);
	put_number("bins", record->count);
	put_number("rate", record->rate);
	end_record();
	for (unsigned samples; (samples = gmon_out_next_bin(reader, record, &bin)); bin++) {
		begin_record("bin");
		put_number("#address", record->low + (uint64_t)(width * bin));
		put_number("samples", samples);
		end_record();
	}
}

static const char *dump_gmon_out(const struct input *input, size_t *offset)
{
	struct gmon_out_reader reader;
	struct gmon_out_record record;

	gmon_out_open(&reader, input->bytes, input->size);
	if (!reader.error) {
		begin_header(input, reader.is_bsd ? "bsd gmon.out" : "gmon.out",
			     reader.is_bsd ? GMON_OUT_BSD_VERSION : GMON_OUT_VERSION);
		put_number("address_size", reader.target.address_size);
		put_number("big_endian", reader.target.big_endian);
		end_record();
	}
	while (!ferror(stdout) && gmon_out_next(&reader, &record)) {
		if (record.tag == GMON_OUT_HISTOGRAM) {
			dump_histogram(&reader, &record);
			continue;
		}
		begin_record(record.tag == GMON_OUT_ARC ? "arc" : "blocks");
		if (record.tag == GMON_OUT_ARC) {
			put_number("#caller", record.low);
			put_number("#callee", record.high);
		}
		put_number("count", record.count);
		end_record();
	}
	*offset = reader.record_start;
	return reader.error;
}

static int run(int count, char **arguments)
{
	const char *as_json = NULL, *problem = NULL, *path = NULL;
	const struct flag flags[] = { { "json", 0, NULL, "print JSON", &as_json }, { 0 } };
	char **operands = command_parse(&dump_command, flags, count, arguments, false);
	static struct json to_stdout;
	size_t offset = 0;
	string_list paths = input_expand(operands, NULL);

	for (size_t i = 0; i < paths.count && !problem; i++) {
		struct input input = input_read(path = paths.items[i]);

		if (input.kind == INPUT_PACK)
			fail("%s is a pack or saved names, which only the other commands read",
			     path);
		if (as_json && !json) {
			json = &to_stdout;
			json->out = stdout;
			json_open(json, NULL, '{');
			json_open(json, "records", '[');
		}
		if (input.kind == INPUT_RUN)
			problem = dump_run(&input, &offset);
		else if (input.kind == INPUT_DETAIL)
			problem = dump_detail(&input, &offset);
		else
			problem = dump_gmon_out(&input, &offset);
		free(input.bytes);
	}
	if (json) {
		json_close(json, ']');
		json_close(json, '}');
	}
	if (problem)
		input_refuse(path, problem, offset);
	strings_free(&paths);
	return STATUS_OK;
}

const struct command dump_command = {
	"dump",
	"[--json] [DIR|FILE...]",
	"Print the raw records of a gmon.out or a detail file",
	"  gmon dump gmon.out\n  gmon dump gmon.data | grep '^module'\n",
	run,
};
