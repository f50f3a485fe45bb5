#include "tool/figures/parts.h"

#include <inttypes.h>
#include <string.h>

#include "format/charge.h"
#include "tool/model/module.h"
#include "tool/util/escape.h"

static const struct symbol *symbol_at(struct profile *profile, struct location at)
{
	return symbols_find(&profile_open_module(profile, at.module)->symbols, at.address);
}

static void find_charged_frames(struct parts *parts)
{
	struct profile *profile = parts->profile;

	parts->charged_frames = allocate(profile->frames.count, sizeof(uint32_t));
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		const struct module *module = &profile->modules.items[frame->at.module];
		bool gets_a_file = module->is_executable ||
				   (module->has_calls && parts->division == BY_MODULE);
		const struct symbol *symbol = gets_a_file ? symbol_at(profile, frame->at) : NULL;

		if (charge_stops_at(gets_a_file, symbol && symbol->is_plt_stub))
			parts->charged_frames[i] = i;
		else
			parts->charged_frames[i] =
				frame->caller == NONE ? NONE : parts->charged_frames[frame->caller];
	}
}

/* The totals that take what THREAD did in MODULE, or NULL if no file will. */
static struct gmon_out_builder *builder_for(struct parts *parts, uint32_t thread_position,
					    uint32_t module)
{
	const struct thread *thread = &parts->profile->threads.items[thread_position];
	const struct module *image = &parts->profile->modules.items[module];
	struct part *part = &parts->items[parts->division == BY_THREAD ? thread_position : module];

	/* Code that is in no file has no image for gprof. */
	if (image->is_jit || !strchr(image->path, '/') ||
	    (parts->division != BY_MODULE &&
	     module != process_of(parts->profile, thread)->executable))
		return NULL;
	if (!part->name) {
		char *name =
			as_file_name(parts->division == BY_THREAD ? thread->name : image->name);

		part->name =
			parts->division == BY_THREAD
				? format_string("%s.%" PRIu64, name, thread->numbers[THREAD_TID])
				: format_string("%s", name);
		part->module = module;
		part->builder.any_function = image->stand_in;
		gmon_out_builder_cover(&part->builder, image->text_low, image->text_high);
		free(name);
	}
	return &part->builder;
}

/* A caller's address is the last byte of its call, and so may be the last of its function. */
static void add_time(struct parts *parts, const struct sample *sample, struct location at,
		     bool is_caller)
{
	struct gmon_out_builder *builder = builder_for(parts, sample->thread, at.module);

	if (!builder)
		return;

	const struct symbol *symbol = symbol_at(parts->profile, at);
	bool is_last_byte = symbol && at.address == symbol->end - 1 && at.address > symbol->start;

	gmon_out_builder_add_time(
		builder, charge_address(at.address, at.address > 0 && (is_caller || is_last_byte)),
		sample->seconds);
}

static void add_sample(struct parts *parts, const struct sample *sample)
{
	const struct profile *profile = parts->profile;
	uint32_t executable =
		process_of(profile, &profile->threads.items[sample->thread])->executable;
	uint32_t charged = parts->charged_frames[sample->frame];
	struct location leaf = profile->frames.items[sample->frame].at;
	struct location caller = { executable, NONE, profile->modules.items[executable].stand_in };
	const struct module *home = &profile->modules.items[leaf.module];

	if (charged != NONE)
		caller = profile->frames.items[charged].at;
	add_time(parts, sample, caller, charged != NONE && charged != sample->frame);
	/* A library without call counts gets a file too, of its own code's time. */
	if (parts->division == BY_MODULE && !home->is_executable && !home->has_calls)
		add_time(parts, sample, leaf, false);
}

static void add_arc(struct parts *parts, const struct arc *arc)
{
	struct gmon_out_builder *builder = builder_for(parts, arc->thread, arc->callee.module);
	const struct coverage *coverage =
		&parts->profile->modules.items[arc->callee.module].coverage;

	/* A gmon.out cannot mark a count as too low. */
	if (builder && coverage_of(coverage, arc->callee.address) == CALLS_EXACT)
		gmon_out_builder_add_calls(builder,
					   arc->caller.module == arc->callee.module
						   ? arc->caller.address
						   : builder->any_function,
					   arc->callee.address, arc->count);
}

struct parts parts_make(struct profile *profile, enum division division)
{
	struct parts parts = { .profile = profile,
			       .division = division,
			       .count = division == BY_THREAD ? profile->threads.count
							      : profile->modules.count };

	parts.items = allocate(parts.count, sizeof *parts.items);
	find_charged_frames(&parts);
	EACH(sample, profile->samples)
		add_sample(&parts, sample);
	EACH(arc, profile->arcs)
		if (!arc->import)
			add_arc(&parts, arc);
	return parts;
}

void parts_write(const struct parts *parts, struct part *part, const char *path)
{
	/* Only 64-bit, little-endian processes write detail files. */
	gmon_out_builder_write(&part->builder, path, (struct gmon_out_target){ 8, false },
			       (uint32_t)parts->profile->rate);
}

void parts_free(struct parts *parts)
{
	EACH(part, *parts)
		free(part->name);
	free(parts->items);
	free(parts->charged_frames);
}
