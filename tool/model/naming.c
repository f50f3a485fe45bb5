#include "tool/model/naming.h"

#include <string.h>

#include "tool/elf/demangle.h"
#include "tool/elf/gaps.h"
#include "tool/elf/shorten.h"
#include "tool/model/display.h"
#include "tool/model/imports.h"

static bool may_be_ada(const struct module *module, const char *file)
{
	const char *suffix = file ? strrchr(file, '.') : NULL;

	return suffix ? strncmp(suffix, ".ad", 3) == 0 : module->has_ada;
}

static char *name_in_form(const struct module *module, const struct symbol *symbol,
			  const char *file, enum name_form form)
{
	if (module->is_jit && symbol->name)
		return format_string("%s", symbol->name);
	if (!symbol->name || form == FORM_STABLE)
		return symbols_readable_name(symbol, module->name);

	char *name = demangle(symbol->name, form, may_be_ada(module, file));

	if (symbol->is_plt_stub)
		append_string(&name, "", "@plt");
	return name;
}

static void add_shown_names(const struct profile *profile, struct function *function,
			    const struct symbol *symbol)
{
	const struct module *module = &profile->modules.items[function->module];

	function->full = name_in_form(module, symbol, function->file, FORM_FULL);
	function->brief = name_in_form(module, symbol, function->file, FORM_BRIEF);
	/* The shortest, until display_tell_apart() has seen the others. */
	function->display = display_is_whole(profile, function)
				    ? format_string("%s", function->full)
				    : shorten(function->brief, false, false);
	function->others = symbols_folded_into(symbol);
	EACH(other, function->others) {
		char *mangled = *other;

		*other = demangle(mangled, FORM_BRIEF, may_be_ada(module, function->file));
		free(mangled);
	}
}

static uint32_t add_function(struct profile *profile, uint32_t position,
			     const struct symbol *symbol, struct line definition, bool is_inlined)
{
	const struct module *module = &profile->modules.items[position];
	const char *file = definition.file ? definition.file : symbol->file;
	struct function function = { .name = name_in_form(module, symbol, file, FORM_STABLE),
				     .symbol = symbol->name,
				     .file = file,
				     .line = definition.number,
				     .module = position,
				     .address = symbol->start,
				     .is_inlined = is_inlined };

	/* Nothing is shown then, and making names for people is most of the work. */
	if (profile->options.is_at_end_of_run) {
		function.full = copy_string(function.name, strlen(function.name));
		function.brief = copy_string(function.name, strlen(function.name));
		function.display = copy_string(function.name, strlen(function.name));
	} else {
		add_shown_names(profile, &function, symbol);
	}
	PUSH(profile->functions, function);
	return (uint32_t)profile->functions.count - 1;
}

/* Its first instruction may be an inlined function's, so the outermost scope there is asked. */
static struct line definition_at(struct source *source, uint64_t address)
{
	struct code_span span = source_at(source, address);

	for (const struct scope *scope; span.scope != NONE; span.scope = scope->caller) {
		scope = source_scope(source, span.scope);
		if (scope->caller != NONE)
			span.line = scope->call;
		else if (scope->definition.file)
			span.line = scope->definition;
	}
	return span.line;
}

uint32_t profile_add_symbol(struct profile *profile, uint32_t module, const struct symbol *symbol)
{
	return add_function(profile, module, symbol, (struct line){ 0 }, false);
}

/* A JIT compiles one function many times. */
static uint32_t jit_function(struct profile *profile, uint32_t module, const struct symbol *symbol)
{
	return *AT_OR_PUSH(
		profile->jit_functions,
		index_add_string(&profile->jit_names, module, symbol->name ? symbol->name : ""),
		profile_add_symbol(profile, module, symbol));
}

uint32_t profile_function_at(struct profile *profile, uint32_t module, uint64_t address)
{
	struct module *home = profile_open_module(profile, module);
	struct symbol *symbol = symbols_find(&home->symbols, address);

	if (symbol && symbol->function == NONE)
		symbol->function =
			home->is_jit
				? jit_function(profile, module, symbol)
				: add_function(profile, module, symbol,
					       definition_at(&home->binary.source, symbol->start),
					       false);
	if (symbol)
		return symbol->function;
	if (home->is_jit)
		module = NO_MODULE;

	/* With nothing to say where the function begins, each address stands for itself. */
	struct symbol bare = { .start = module == NO_MODULE ? address != 0 : address };

	if (module == NO_MODULE)
		bare.name = address ? "[unknown]" : "[frames omitted]";

	return *AT_OR_PUSH(profile->unnamed_functions,
			   index_add(&profile->unnamed_addresses, module, bare.start),
			   add_function(profile, module, &bare, (struct line){ 0 }, false));
}

static void name(struct profile *profile, struct location *location)
{
	location->function = profile_function_at(profile, location->module, location->address);
}

static void part_callees(struct profile *profile)
{
	address_list *callees = allocate(profile->modules.count, sizeof *callees);

	for (size_t i = 0, taken = profile->arcs.count; i < taken + profile->unselected_arcs.count;
	     i++) {
		struct location at = i < taken ? AT(profile->arcs, i)->callee
					       : AT(profile->unselected_arcs, i - taken)->callee;

		if (gaps_has(symbols_find(&profile_open_module(profile, at.module)->symbols,
					  at.address)))
			PUSH(callees[at.module], at.address);
	}
	EACH(module, profile->modules) {
		address_list *own = &callees[module - profile->modules.items];

		gaps_part_callees(&module->symbols, &module->binary, own);
		free(own->items);
	}
	free(callees);
}

void profile_name_functions(struct profile *profile)
{
	EACH(timed, profile->timed) {
		if (!timed->label)
			profile_function_at(profile, timed->at.module, timed->at.address);
		EACH(call, timed->slowest)
			call->caller.function = profile_function_at(profile, call->caller.module,
								    call->caller.address);
	}
	part_callees(profile);
	EACH(frame, profile->frames)
		name(profile, &frame->at);
	EACH(arc, profile->arcs) {
		name(profile, &arc->caller);
		name(profile, &arc->callee);
	}
	EACH(arc, profile->unselected_arcs) {
		name(profile, &arc->caller);
		name(profile, &arc->callee);
	}
	imports_name_functions(profile);
}

static uint32_t inlined_function(struct profile *profile, uint32_t module, struct scope *scope)
{
	if (scope->function != NONE)
		return scope->function;

	/* Both are from the module's own pool.  Only its line tells a lambda from the next. */
	uint64_t line =
		strstr(scope->name, SOURCE_UNNAMED) ? (uint64_t)scope->definition.number : 0;
	uint64_t file = index_add(&profile->inlined_files, (uintptr_t)scope->definition.file, 0);
	uint32_t position =
		index_add(&profile->inlined_names, (uintptr_t)scope->name, file << 32 | line);
	const struct symbol symbol = { .name = scope->name };

	scope->function =
		*AT_OR_PUSH(profile->inlined_functions, position,
			    add_function(profile, module, &symbol, scope->definition, true));
	return scope->function;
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
		     caller = (uint32_t)profile->frames.count - 1) {
			struct frame level =
				i + 1 == levels->count ? *frame : (struct frame){ .at = frame->at };

			level.at.function = levels->items[i].function;
			level.caller = caller;
			PUSH(profile->frames, level);
		}
		moved_to[frame - old.items] = caller;
	}
	profile_renumber_frames(profile, moved_to);
	free(old.items);
	free(moved_to);
}

void naming_finish(struct profile *profile)
{
	struct load_options options = profile->options;
	level_list levels = { 0 };

	if (options.with_inlines) {
		expand_frames(profile, &levels);
		EACH(arc, profile->arcs) {
			naming_levels(profile, arc->caller, &levels);
			arc->caller.function = AT(levels, 0)->function;
		}
	}
	if (options.with_inlines || options.is_at_end_of_run || options.keeps_files)
		module_warn_of_split_units(profile);
	free(levels.items);
	if (!options.is_at_end_of_run)
		display_tell_apart(profile);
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
		double *sum = AT_OR_PUSH(sums, index_add(&positions, outermost, 0), 0);

		inlined += sample->seconds;
		if ((*sum += sample->seconds) > most) {
			most = *sum;
			largest = profile->functions.items[outermost].display;
		}
	}
	index_free(&positions);
	free(sums.items);
	free(levels.items);
	return (struct inlined_share){ all > 0 ? inlined / all : 0, largest };
}

void naming_move_paths(struct profile *profile)
{
	LIST(uint64_t) *addresses = allocate(profile->modules.count, sizeof *addresses);

	EACH(frame, profile->frames)
		PUSH(addresses[frame->at.module], frame->at.address);
	EACH(arc, profile->arcs) {
		PUSH(addresses[arc->caller.module], arc->caller.address);
		PUSH(addresses[arc->callee.module], arc->callee.address);
	}
	for (size_t i = 0; i < profile->modules.count; i++) {
		source_move_paths(&profile->modules.items[i].binary.source, addresses[i].items,
				  addresses[i].count);
		free(addresses[i].items);
	}
	EACH(function, profile->functions)
		function->file = source_moved_path(
			&AT(profile->modules, function->module)->binary.source, function->file);
	free(addresses);
}
