/* gmon split: a gmon.out for each thread or each module. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "format/charge.h"
#include "tool/commands/commands.h"
#include "tool/model/explain.h"
#include "tool/model/gmon_out_builder.h"
#include "tool/model/load.h"
#include "tool/util/escape.h"
#include "tool/util/json.h"

/* One file to be: a thread's share of its executable, or all of a module. */
struct part {
	struct gmon_out_builder builder;
	uint32_t module;
	char *name; /* NULL while it has nothing */
};

struct splitter {
	struct profile *profile;
	bool by_thread;
	struct part *parts;
	size_t part_count;
	/* For each frame, the nearest at or above it that gprof can show a caller for, or NONE. */
	uint32_t *charged_frames;
};

static const struct symbol *symbol_at(struct profile *profile, struct location at)
{
	return symbols_find(&profile_open_module(profile, at.module)->symbols, at.address);
}

static void find_charged_frames(struct splitter *splitter)
{
	struct profile *profile = splitter->profile;

	splitter->charged_frames = allocate(profile->frames.count, sizeof(uint32_t));
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		const struct module *module = &profile->modules.items[frame->at.module];
		bool gets_a_file =
			module->is_executable || (module->has_calls && !splitter->by_thread);
		const struct symbol *symbol = gets_a_file ? symbol_at(profile, frame->at) : NULL;

		if (charge_stops_at(gets_a_file, symbol && symbol->is_plt_stub))
			splitter->charged_frames[i] = i;
		else
			splitter->charged_frames[i] =
				frame->caller == NONE ? NONE
						      : splitter->charged_frames[frame->caller];
	}
}

/* The totals that take what THREAD did in MODULE, or NULL if no file will. */
static struct gmon_out_builder *builder_for(struct splitter *splitter, uint32_t thread_position,
					    uint32_t module)
{
	const struct thread *thread = &splitter->profile->threads.items[thread_position];
	const struct module *image = &splitter->profile->modules.items[module];
	struct part *part = &splitter->parts[splitter->by_thread ? thread_position : module];

	/* Code that is in no file has no image for gprof. */
	if (image->is_jit || !strchr(image->path, '/') ||
	    (splitter->by_thread && module != process_of(splitter->profile, thread)->executable))
		return NULL;
	if (!part->name) {
		char *name = as_file_name(splitter->by_thread ? thread->name : image->name);

		part->name = splitter->by_thread ? format_string("%s.%" PRIu64, name,
								 thread->numbers[THREAD_TID])
						 : format_string("%s", name);
		part->module = module;
		part->builder.any_function = image->stand_in;
		gmon_out_builder_cover(&part->builder, image->text_low, image->text_high);
		free(name);
	}
	return &part->builder;
}

/* A caller's address is the last byte of its call, and so may be the last of its function. */
static void add_time(struct splitter *splitter, const struct sample *sample, struct location at,
		     bool is_caller)
{
	struct gmon_out_builder *builder = builder_for(splitter, sample->thread, at.module);

	if (!builder)
		return;

	const struct symbol *symbol = symbol_at(splitter->profile, at);
	bool is_last_byte = symbol && at.address == symbol->end - 1 && at.address > symbol->start;

	gmon_out_builder_add_time(
		builder, charge_address(at.address, at.address > 0 && (is_caller || is_last_byte)),
		sample->seconds);
}

static void add_sample(struct splitter *splitter, const struct sample *sample)
{
	const struct profile *profile = splitter->profile;
	uint32_t executable =
		process_of(profile, &profile->threads.items[sample->thread])->executable;
	uint32_t charged = splitter->charged_frames[sample->frame];
	struct location leaf = profile->frames.items[sample->frame].at;
	struct location caller = { executable, NONE, profile->modules.items[executable].stand_in };
	const struct module *home = &profile->modules.items[leaf.module];

	if (charged != NONE)
		caller = profile->frames.items[charged].at;
	add_time(splitter, sample, caller, charged != NONE && charged != sample->frame);
	/* A library without call counts gets a file too, of its own code's time. */
	if (!splitter->by_thread && !home->is_executable && !home->has_calls)
		add_time(splitter, sample, leaf, false);
}

static void add_arc(struct splitter *splitter, const struct arc *arc)
{
	struct gmon_out_builder *builder = builder_for(splitter, arc->thread, arc->callee.module);

	if (builder)
		gmon_out_builder_add_calls(builder,
					   arc->caller.module == arc->callee.module
						   ? arc->caller.address
						   : builder->any_function,
					   arc->callee.address, arc->count);
}

static char *unused_path(struct index *taken, const char *directory, const char *name)
{
	char *path = format_string("%s/%s.gmon.out", directory, name);

	for (size_t number = 2, before = taken->keys.count;
	     index_add_string(taken, 0, path) != before;) {
		free(path);
		path = format_string("%s/%s.%zu.gmon.out", directory, name, number++);
	}
	return path;
}

static void announce(struct json *json, const char *path, const char *image)
{
	if (json) {
		json_open(json, NULL, '{');
		json_text(json, "path", path);
		json_text(json, "image", image);
		json_close(json, '}');
		return;
	}
	fputs("gprof ", stdout);
	put_word(stdout, image);
	putchar(' ');
	put_word(stdout, path);
	putchar('\n');
}

static void write_parts(struct splitter *splitter, const char *directory, struct json *json)
{
	struct index taken = { 0 };

	if (mkdir(directory, 0777) != 0 && errno != EEXIST)
		fail("cannot make %s: %s", directory, strerror(errno));
	for (struct part *part = splitter->parts; part < splitter->parts + splitter->part_count;
	     part++) {
		if (!part->name)
			continue;

		char *path = unused_path(&taken, directory, part->name);

		/* Only 64-bit, little-endian processes write detail files. */
		gmon_out_builder_write(&part->builder, path, (struct gmon_out_target){ 8, false },
				       (uint32_t)splitter->profile->rate);
		announce(json, path, splitter->profile->modules.items[part->module].path);
		free(path);
		free(part->name);
	}
	if (taken.keys.count == 0)
		say("the profile has no samples or calls, so there was nothing to write");
	index_free(&taken);
}

static int run(int count, char **arguments)
{
	struct selection selection = { 0 };
	const char *by = NULL, *directory = NULL, *as_json = NULL;
	const struct flag flags[] = {
		{ "by", 'b', "thread|module", "what gets a file of its own", &by },
		{ "output", 'o', "DIR", "where to write them", &directory },
		SELECTION_FLAGS(selection),
		RANGE_FLAGS(selection.range),
		{ "json", 0, NULL, "list the files as JSON", &as_json },
		{ 0 },
	};
	char **operands = command_parse(&split_command, flags, count, arguments, false);
	struct profile profile;
	struct splitter splitter = {
		.profile = &profile,
		.by_thread = command_choice(&split_command, "by", by,
					    (const char *[]){ "thread", "module", NULL }) == 0,
	};
	struct json json = { .out = stdout };

	if (!directory)
		command_misused(&split_command, "give -o DIR for the files");
	load_detail_only(&profile, &split_command, operands, selection, false);
	splitter.part_count = splitter.by_thread ? profile.threads.count : profile.modules.count;
	splitter.parts = allocate(splitter.part_count, sizeof *splitter.parts);
	find_charged_frames(&splitter);
	EACH(sample, profile.samples)
		add_sample(&splitter, sample);
	EACH(arc, profile.arcs)
		add_arc(&splitter, arc);
	if (as_json) {
		json_open(&json, NULL, '{');
		json_open(&json, "files", '[');
	}
	write_parts(&splitter, directory, as_json ? &json : NULL);
	if (as_json) {
		json_close(&json, ']');
		json_close(&json, '}');
	}
	explain_losses(&profile);
	free(splitter.parts);
	free(splitter.charged_frames);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command split_command = {
	"split",
	"--by thread|module -o DIR [OPTION...] [DIR|FILE...]",
	"Write a standard gmon.out for each thread or library",
	"  gmon split --by thread -o parts\n"
	"  gmon split --by module -o parts && gprof ./libfoo.so parts/libfoo.so.gmon.out\n",
	run,
};
