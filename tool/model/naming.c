#include "tool/model/naming.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "tool/elf/demangle.h"

static uint32_t inlined_function(struct profile *profile, uint32_t module, struct scope *scope)
{
	if (scope->function != NONE)
		return scope->function;

	/* Both strings are from the module's own pool.  Only its line tells a lambda from the next.
	 */
	uint64_t line =
		strstr(scope->name, SOURCE_UNNAMED) ? (uint64_t)scope->definition.number : 0;
	uint64_t file = index_add(&profile->inlined_files, (uintptr_t)scope->definition.file, 0);
	uint32_t position =
		index_add(&profile->inlined_names, (uintptr_t)scope->name, file << 32 | line);

	if (position == profile->inlined_functions.count) {
		PUSH(profile->inlined_functions,
		     profile_add_function(profile, module, &(struct symbol){ .name = scope->name },
					  scope->definition));
		LAST(profile->functions)->is_inlined = true;
	}
	return scope->function = *AT(profile->inlined_functions, position);
}

void naming_levels(struct profile *profile, struct location at, level_list *levels)
{
	struct source *source = &profile_open_module(profile, at.module)->binary.source;
	struct code_span span = source_at(source, at.address);

	levels->count = 0;
	for (struct scope *scope;
	     span.scope != NONE && (scope = source_scope(source, span.scope))->caller != NONE;
	     span.scope = scope->caller) {
		PUSH(*levels,
		     (struct level){ inlined_function(profile, at.module, scope), span.line });
		span.line = scope->call;
	}
	PUSH(*levels,
	     (struct level){ profile_function_at(profile, at.module, at.address), span.line });
}

struct line naming_line(struct profile *profile, struct location at)
{
	struct source *source = &profile_open_module(profile, at.module)->binary.source;
	struct code_span span = source_at(source, at.address);

	for (struct scope *scope;
	     span.scope != NONE && (scope = source_scope(source, span.scope))->caller != NONE &&
	     scope->function != at.function;
	     span.scope = scope->caller)
		span.line = scope->call;
	return span.line;
}

static void expand_frames(struct profile *profile, level_list *levels)
{
	__typeof__(profile->frames) old = profile->frames;
	uint32_t *moved_to = allocate(old.count, sizeof *moved_to);

	profile->frames = (__typeof__(old)){ 0 };
	EACH(frame, old) {
		uint32_t caller = frame->caller == NONE ? NONE : moved_to[frame->caller];

		naming_levels(profile, frame->at, levels);
		for (size_t i = levels->count; i-- > 0;
		     caller = (uint32_t)profile->frames.count - 1)
			PUSH(profile->frames,
			     (struct frame){ { frame->at.module, levels->items[i].function,
					       frame->at.address },
					     caller });
		moved_to[frame - old.items] = caller;
	}
	EACH(sample, profile->samples)
		sample->frame = moved_to[sample->frame];
	EACH(thread, profile->threads)
		EACH(event, thread->samples)
			event->value = moved_to[event->value];
	free(old.items);
	free(moved_to);
}

void naming_finish(struct profile *profile)
{
	level_list levels = { 0 };

	if (profile_naming.with_inlines) {
		expand_frames(profile, &levels);
		EACH(arc, profile->arcs) {
			naming_levels(profile, arc->caller, &levels);
			arc->caller.function = AT(levels, 0)->function;
		}
	}
	free(levels.items);
	naming_tell_apart(profile);
}

/* From the shortest form of a name to the longest; after these come the brief and the full one. */
static const struct {
	unsigned template_depth;
	bool with_parameters;
} forms[] = { { 0, false }, { 1, false },	 { 0, true },	    { 1, true },
	      { 2, false }, { UINT_MAX, false }, { UINT_MAX, true } };

enum { BRIEF_STEP = COUNT_OF(forms), FULL_STEP };

static char *name_at_step(const struct function *function, size_t step)
{
	if (step >= BRIEF_STEP)
		return format_string("%s", step == BRIEF_STEP ? function->brief : function->full);
	return demangle_shorten(function->brief, forms[step].template_depth,
				forms[step].with_parameters);
}

typedef LIST(struct function *) function_list;

/* Keep in FUNCTIONS those whose display name is shared with one that DIFFERS from them. */
static void keep_ambiguous(function_list *functions,
			   bool (*differs)(const struct function *, const struct function *))
{
	struct index displays = { 0 };
	LIST(struct group {
		const struct function *first;
		bool is_mixed;
	}) groups = { 0 };
	size_t kept = 0;

	EACH(function, *functions) {
		uint32_t position = index_add_string(&displays, 0, (*function)->display);

		if (position == groups.count)
			PUSH(groups, (struct group){ *function, false });
		AT(groups, position)->is_mixed |= differs(AT(groups, position)->first, *function);
	}
	EACH(function, *functions)
		if (AT(groups, index_add_string(&displays, 0, (*function)->display))->is_mixed)
			functions->items[kept++] = *function;
	functions->count = kept;
	index_free(&displays);
	free(groups.items);
}

static bool differs_in_name(const struct function *left, const struct function *right)
{
	return strcmp(left->full, right->full) != 0;
}

static bool differs_in_file(const struct function *left, const struct function *right)
{
	return left->module == right->module && left->file && right->file &&
	       strcmp(left->file, right->file) != 0;
}

static void set_display(struct function *function, char *display)
{
	free(function->display);
	function->display = display;
}

static function_list all_functions(struct profile *profile)
{
	function_list functions = { 0 };

	EACH(function, profile->functions)
		PUSH(functions, function);
	return functions;
}

static bool differs_in_line(const struct function *left, const struct function *right)
{
	return left->module == right->module && left->line && right->line &&
	       left->line != right->line && left->is_inlined == right->is_inlined &&
	       (left->is_inlined || strcmp(left->name, right->name) != 0);
}

static bool differs_in_symbol(const struct function *left, const struct function *right)
{
	return left->module == right->module && !left->is_inlined && !right->is_inlined &&
	       strcmp(left->name, right->name) != 0;
}

enum place { BASE_NAME, PATH, LINE, ADDRESS, PLACES };

static char *with_place(const struct function *function, int length, enum place place)
{
	const char *file = function->file ? function->file : "";

	if (place == ADDRESS)
		return format_string("%.*s (0x%" PRIx64 ")", length, function->display,
				     function->address);
	if (place == LINE)
		return format_string("%.*s (%s:%d)", length, function->display, basename(file),
				     function->line);
	return format_string("%.*s (%s)", length, function->display,
			     place == PATH ? file : basename(file));
}

/*
 * Where names are not enough: two static functions differ in their files, Ada's overloads and
 * lambdas in their lines, and instances in Rust's older mangling only in their addresses.
 */
static void add_places(struct profile *profile)
{
	static bool (*const differs[PLACES])(const struct function *, const struct function *) = {
		differs_in_file, differs_in_file, differs_in_line, differs_in_symbol
	};
	int *lengths = allocate(profile->functions.count, sizeof *lengths);

	for (size_t i = 0; i < profile->functions.count; i++)
		lengths[i] = (int)strlen(profile->functions.items[i].display);
	for (enum place place = 0; place < PLACES; place++) {
		function_list functions = all_functions(profile);

		keep_ambiguous(&functions, differs[place]);
		EACH(item, functions)
			if (place == ADDRESS ? !(*item)->is_inlined : (*item)->file != NULL)
				set_display(*item,
					    with_place(*item,
						       lengths[*item - profile->functions.items],
						       place));
		free(functions.items);
	}
	free(lengths);
}

static void add_others(struct function *function)
{
	enum { MOST_SHOWN = 2 };
	size_t shown = profile_naming.in_full || function->others.count <= MOST_SHOWN + 1
			       ? function->others.count
			       : MOST_SHOWN;

	char *text = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	fputs(function->display, out);
	for (size_t i = 0; i < shown; i++) {
		const char *name = function->others.items[i];
		char *brief = demangle_shorten(name, 1, false);

		fprintf(out, " | %s",
			profile_naming.in_full || strcmp(brief, function->display) == 0 ? name
											: brief);
		free(brief);
	}
	if (shown < function->others.count)
		fprintf(out, " | %zu more", function->others.count - shown);
	fclose(out);
	set_display(function, allocated(text));
}

void naming_tell_apart(struct profile *profile)
{
	function_list functions = all_functions(profile);

	for (size_t step = profile_naming.in_full ? FULL_STEP : 0; step <= FULL_STEP; step++) {
		EACH(item, functions) {
			struct function *function = *item;

			/* Its folded twins are most often other instances of the same template. */
			set_display(function,
				    name_at_step(function,
						 profile->modules.items[function->module].is_jit
							 ? FULL_STEP
						 : step == 0 && function->others.count ? 1
										       : step));
		}
		keep_ambiguous(&functions, differs_in_name);
	}
	free(functions.items);
	add_places(profile);
	EACH(function, profile->functions)
		if (function->others.count > 0)
			add_others(function);
}

struct inlined_share naming_inlined_share(struct profile *profile, uint32_t function)
{
	struct index positions = { 0 };
	LIST(double) sums = { 0 };
	level_list levels = { 0 };
	double all = 0, inlined = 0, most = 0;
	const char *largest = NULL;

	EACH(sample, profile->samples) {
		struct location at = profile->frames.items[sample->frame].at;

		if (at.function != function)
			continue;
		all += sample->seconds;
		naming_levels(profile, at, &levels);
		if (levels.count < 2 || LAST(levels)->function != function)
			continue;

		uint32_t outermost = AT(levels, levels.count - 2)->function;
		uint32_t position = index_add(&positions, outermost, 0);

		if (position == sums.count)
			PUSH(sums, 0);
		inlined += sample->seconds;
		if ((*AT(sums, position) += sample->seconds) > most) {
			most = *AT(sums, position);
			largest = profile->functions.items[outermost].display;
		}
	}
	index_free(&positions);
	free(sums.items);
	free(levels.items);
	return (struct inlined_share){ all > 0 ? inlined / all : 0, largest };
}
