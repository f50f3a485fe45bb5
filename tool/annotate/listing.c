/* Adding up the costs of a listing. */
#include "tool/annotate/listing.h"

#include "tool/figures/unreliable.h"
#include "tool/model/display.h"
#include "tool/model/match.h"
#include "tool/model/module.h"
#include "tool/model/naming.h"
#include "tool/waits/waits.h"

/* That an address is on a line of a listed function. */
struct hit {
	uint32_t function, line, instruction; /* positions in the listing; the last may be NONE */
	bool is_own;			      /* time at the address is the line's self time */
};

/* A real function's instructions, as positions in the listing. */
struct body {
	size_t first, count;
};

struct builder {
	struct listing *listing;
	bool with_instructions, separates_inlines;
	bool *is_chosen;
	size_t known_functions; /* that IS_CHOSEN has room for */
	level_list levels;
	struct index listed, bodies;
	LIST(struct body) instructions_of_bodies;
	LIST(struct hit) hits;
};

uint32_t listing_line(struct listing *listing, uint32_t function, struct line line)
{
	if (!line.file || !line.number)
		line = (struct line){ 0 };

	uint64_t file = index_add(&listing->file_keys, (uintptr_t)line.file, 0);
	uint32_t position =
		index_add(&listing->line_keys, function, file << 32 | (uint32_t)line.number);

	if (position == listing->lines.count)
		PUSH(listing->lines, (struct listed_line){ .function = function, .line = line });
	return position;
}

static bool is_chosen(const struct builder *builder, uint32_t function)
{
	return function < builder->known_functions && builder->is_chosen[function];
}

static char *with_target(struct profile *profile, uint32_t module,
			 const struct instruction *instruction)
{
	const struct symbol *symbol =
		symbols_find(&profile->modules.items[module].symbols, instruction->target);

	if (!symbol || symbol->start != instruction->target)
		return format_string("%s", instruction->text);

	uint32_t function = profile_function_at(profile, module, symbol->start);

	return format_string("%s <%s>", instruction->text,
			     profile->functions.items[function].display);
}

/* Each instruction goes under its line in every listed function that it is a part of. */
static void add_body(struct builder *builder, uint32_t module, const struct symbol *symbol)
{
	struct listing *listing = builder->listing;
	instruction_list instructions =
		disassemble(&listing->profile->modules.items[module].binary, symbol);
	level_list levels = { 0 };

	PUSH(builder->instructions_of_bodies,
	     (struct body){ listing->instructions.count, instructions.count });
	EACH(instruction, instructions) {
		uint32_t position = (uint32_t)listing->instructions.count;

		PUSH(listing->instructions,
		     (struct listed_instruction){
			     .address = instruction->address,
			     .text = with_target(listing->profile, module, instruction) });
		naming_levels(listing->profile,
			      (struct location){ module, NONE, instruction->address }, &levels);
		EACH(level, levels) {
			if (!is_chosen(builder, level->function))
				continue;

			uint32_t at = listing_line(listing, level->function, level->line);
			struct listed_line *line = AT(listing->lines, at);

			if (line->instructions.count == 0 || *LAST(line->instructions) != position)
				PUSH(line->instructions, position);
		}
		free(instruction->text);
	}
	free(instructions.items);
	free(levels.items);
}

static uint32_t instruction_at(struct builder *builder, struct location at)
{
	struct listing *listing = builder->listing;
	const struct symbol *symbol =
		symbols_find(&listing->profile->modules.items[at.module].symbols, at.address);

	if (!builder->with_instructions || !symbol)
		return NONE;

	uint32_t position = index_add(&builder->bodies, at.module, symbol->start);

	if (position == builder->instructions_of_bodies.count)
		add_body(builder, at.module, symbol);

	const struct body *body = AT(builder->instructions_of_bodies, position);
	size_t rank = body->count ? list_rank(AT(listing->instructions, body->first), body->count,
					      sizeof *listing->instructions.items, at.address)
				  : 0;

	return rank ? (uint32_t)(body->first + rank - 1) : NONE;
}

static struct hit hit_for(struct builder *builder, struct location at, struct level level)
{
	struct listing *listing = builder->listing;
	struct hit hit = { .function = index_add(&builder->listed, level.function, 0),
			   .line = listing_line(listing, level.function, level.line) };

	hit.instruction = instruction_at(builder, at);
	if (hit.function == listing->functions.count)
		PUSH(listing->functions, (struct listed_function){ .function = level.function });
	return hit;
}

/* Only a line with figures is listed, and another thread's frames may have none. */
static struct cost *cost_of_line(struct listing *listing, struct hit hit)
{
	struct listed_line *line = AT(listing->lines, hit.line);

	if (!line->is_in_profile)
		PUSH(AT(listing->functions, hit.function)->lines, hit.line);
	line->is_in_profile = true;
	return &line->cost;
}

static void add_hits(struct builder *builder, struct location at)
{
	naming_levels(builder->listing->profile, at, &builder->levels);
	EACH(level, builder->levels) {
		if (!is_chosen(builder, level->function))
			continue;

		struct hit hit = hit_for(builder, at, *level);

		hit.is_own = level == builder->levels.items || !builder->separates_inlines;
		PUSH(builder->hits, hit);
	}
}

/* The innermost frame is first, so a cost that has the sample already has its self time too. */
static void add_time(struct cost *cost, const struct sample *sample, bool is_self)
{
	if (cost->last_sample == sample)
		return;
	cost->last_sample = sample;
	time_add(&cost->total, time_of(sample));
	if (is_self)
		time_add(&cost->self, time_of(sample));
}

/* WAIT is a number that is its alone. */
static void add_wait(struct cost *cost, size_t wait, bool is_holder, double seconds)
{
	if (cost->last_wait != wait)
		*(is_holder ? &cost->held : &cost->waited) += seconds;
	cost->last_wait = wait;
}

/* To the line of the call, and to that of its caller if it is in a wrapper. */
static void add_to_place(struct builder *builder, const struct wait_place *place, size_t wait,
			 bool is_holder, double seconds)
{
	struct listing *listing = builder->listing;

	if (place->function == NONE)
		return;
	builder->hits.count = 0;
	add_hits(builder, place->call);
	add_hits(builder, place->users_call);
	EACH(hit, builder->hits) {
		add_wait(&AT(listing->functions, hit->function)->cost, wait, is_holder, seconds);
		add_wait(cost_of_line(listing, *hit), wait, is_holder, seconds);
	}
}

/* The places and the times are those that `gmon waits` has found. */
static void add_waits(struct builder *builder)
{
	struct waits waits = waits_sum(builder->listing->profile);

	for (size_t i = 0; i < waits.profile->waits.blames.count; i++) {
		const struct wait_charge *charge = &waits.charges[i];

		if (!(charge->seconds > 0))
			continue;
		add_to_place(builder, &charge->waiter, 2 * i + 1, false, charge->seconds);
		if (!charge->is_for_thread)
			add_to_place(builder, &charge->holder, 2 * i + 2, true, charge->seconds);
	}
	waits_free(&waits);
}

static void add_samples(struct builder *builder)
{
	struct listing *listing = builder->listing;
	const struct profile *profile = listing->profile;
	size_t *first_hits = allocate(profile->frames.count + 1, sizeof *first_hits);

	for (size_t i = 0; i < profile->frames.count; i++) {
		add_hits(builder, profile->frames.items[i].at);
		first_hits[i + 1] = builder->hits.count;
	}
	EACH(sample, profile->samples) {
		time_add(&listing->whole, time_of(sample));
		for (uint32_t at = sample->frame; at != NONE;
		     at = profile->frames.items[at].caller) {
			for (size_t i = first_hits[at]; i < first_hits[at + 1]; i++) {
				struct hit hit = *AT(builder->hits, i);
				bool is_self = at == sample->frame && hit.is_own;

				add_time(&AT(listing->functions, hit.function)->cost, sample,
					 is_self);
				add_time(cost_of_line(listing, hit), sample, is_self);
				if (hit.instruction != NONE)
					add_time(&AT(listing->instructions, hit.instruction)->cost,
						 sample, at == sample->frame);
			}
		}
	}
	free(first_hits);
}

static void add_arc(struct builder *builder, const struct arc *arc)
{
	struct listing *listing = builder->listing;

	builder->hits.count = 0;
	add_hits(builder, arc->caller);
	EACH(hit, builder->hits) {
		bool is_repeated = false;

		/* A recursive function may be inlined into itself, on one line. */
		for (const struct hit *earlier = builder->hits.items; earlier < hit; earlier++)
			is_repeated |= earlier->line == hit->line;
		cost_of_line(listing, *hit)->calls += is_repeated ? 0 : arc->count;
		if (hit == builder->hits.items && hit->instruction != NONE)
			AT(listing->instructions, hit->instruction)->cost.calls += arc->count;
	}
	if (is_chosen(builder, arc->callee.function)) {
		naming_levels(listing->profile, arc->callee, &builder->levels);

		struct hit hit = hit_for(builder, arc->callee, *LAST(builder->levels));

		cost_of_line(listing, hit);
		AT(listing->functions, hit.function)->cost.calls += arc->count;
	}
}

/* Inlined functions can always be asked for by name, but they get no frames here. */
static void choose(struct builder *builder, const char *patterns)
{
	struct profile *profile = builder->listing->profile;

	summary_resolve(profile);
	EACH(frame, profile->frames)
		naming_levels(profile, frame->at, &builder->levels);
	EACH(arc, profile->arcs)
		naming_levels(profile, arc->caller, &builder->levels);
	display_tell_apart(profile);
	module_warn_of_split_units(profile);
	builder->is_chosen = match_functions(profile, patterns);
	builder->known_functions = profile->functions.count;
}

/* An inlined function has no frames by which to tell, so it may be any thread's. */
static void mark_unreliable(struct listing *listing)
{
	const struct profile *profile = listing->profile;
	double seconds = unreliable_seconds(profile);

	if (seconds == 0)
		return;

	struct summary summary = summary_sum(profile);

	unreliable_mark(&summary, profile);
	EACH(listed, listing->functions)
		listed->is_unreliable =
			AT(profile->functions, listed->function)->is_inlined
				? seconds > listing_error(listing, listed->cost.total)
				: summary.functions[listed->function].is_unreliable;
	summary_free(&summary);
}

struct listing listing_make(struct profile *profile, const char *patterns, bool with_instructions,
			    bool separates_inlines)
{
	struct listing listing = { .profile = profile };
	struct builder builder = { .listing = &listing,
				   .with_instructions = with_instructions,
				   .separates_inlines = separates_inlines };

	choose(&builder, patterns);
	add_samples(&builder);
	if (profile->waits.are_recorded)
		add_waits(&builder);
	EACH(arc, profile->arcs)
		add_arc(&builder, arc);
	if (listing.lines.count == 0)
		match_fail(profile, patterns, true);
	mark_unreliable(&listing);
	free(builder.is_chosen);
	free(builder.levels.items);
	free(builder.hits.items);
	free(builder.instructions_of_bodies.items);
	index_free(&builder.listed);
	index_free(&builder.bodies);
	return listing;
}

void listing_free(struct listing *listing)
{
	EACH(function, listing->functions) {
		EACH(part, function->parts)
			free(part->lines.items);
		free(function->parts.items);
		free(function->lines.items);
	}
	EACH(line, listing->lines)
		free(line->instructions.items);
	EACH(instruction, listing->instructions)
		free(instruction->text);
	free(listing->functions.items);
	free(listing->lines.items);
	free(listing->instructions.items);
	index_free(&listing->line_keys);
	index_free(&listing->file_keys);
	source_files_free(&listing->files);
	warnings_free(&listing->warnings);
}
