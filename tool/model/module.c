/* Choosing where a module's names come from: the binary itself, or what was saved of it. */
#include "tool/model/module.h"

#include <string.h>

#include "tool/elf/gaps.h"
#include "tool/elf/kept.h"
#include "tool/elf/perf_map.h"
#include "tool/elf/variables.h"
#include "tool/model/selection.h"
#include "tool/util/parallel.h"
#include "tool/util/say.h"

void module_warn(struct profile *profile, const char *kind, char *message)
{
	warnings_add(&profile->name_warnings, kind, "%s", message);
	if (!profile->options.keeps_quiet)
		say("%s", message);
	free(message);
}

/* The extent of the text is all that a detail file says of a binary without a build id. */
static bool has_same_text(const struct module *module)
{
	uint64_t high = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(module->binary.code, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    segment.p_vaddr + segment.p_memsz > high)
			high = segment.p_vaddr + segment.p_memsz;
	return !module->text_high || high == module->text_high;
}

static const char *check_without_identity(struct profile *profile, struct module *module)
{
	bool is_newer = module->binary.modified_ns > module->loaded_ns;

	if (!has_same_text(module) || (is_newer && profile->options.is_at_end_of_run)) {
		binary_close(&module->binary);
		module->binary = (struct binary){ 0 };
		return "it has been rebuilt since the profile was made";
	}
	if (profile->options.is_at_end_of_run || (profile->options.is_running && !is_newer))
		return NULL;

	char *doubt = format_string("%s has no build id%s; link with -Wl,--build-id", module->path,
				    is_newer ? " and is newer than the profile, so its names are "
					       "wrong if it has been rebuilt"
					     : ", so nothing proves that it is the file that ran");

	module->doubt = pool_add(&profile->saved.strings, doubt);
	free(doubt);
	return NULL;
}

/* Only a build id proves that the file at PATH is still the one that was loaded. */
static const char *open_binary(struct binary *binary, const char *path, const char *build_id)
{
	bool is_ambiguous = false;
	int kept = *build_id && binary_is_at(path, build_id)
			   ? -1
			   : kept_find(path, build_id, &is_ambiguous);

	if (is_ambiguous)
		return "several files without a build id were loaded under that name (link with "
		       "-Wl,--build-id)";
	return kept < 0 ? binary_open(binary, path, build_id)
			: binary_open_descriptor(binary, kept, path, build_id);
}

static void open_file(struct profile *profile, struct module *module)
{
	const char *path = module->named_file ? module->named_file : module->path;

	module->has_read_file = true;
	if (module->is_jit) {
		module->problem = perf_map_open(&module->binary, path, module->build_id);
		return;
	}
	module->problem = open_binary(&module->binary, path, module->build_id);
	if (!module->problem && !*module->build_id && !profile->is_plain)
		module->problem = check_without_identity(profile, module);
}

/* This changes nothing but MODULE. */
static void read_file(const struct profile *profile, struct module *module)
{
	if (!profile->options.needs_no_lines)
		module->why_no_lines = binary_debug_problem(&module->binary);
	module->symbols = symbols_read(&module->binary);
}

static bool needs_reading(const struct profile *profile, const struct module *module)
{
	if (module->is_open || module->has_read_file)
		return false;

	const struct saved_binary *saved =
		saved_find(&profile->saved, module->path, module->build_id);

	return !saved || module->has_unsaved || saved->binary.knowledge < KNOWS_LINES;
}

struct batch {
	const struct profile *profile;
	LIST(struct module *) modules;
};

static void read_and_identify(void *context, size_t number)
{
	const struct batch *batch = context;
	struct module *module = *AT(batch->modules, number);

	read_file(batch->profile, module);
	binary_identity(&module->binary);
}

static void add_to_batch(struct batch *batch, struct profile *profile, uint32_t position)
{
	struct module *module = &profile->modules.items[position];

	if (!needs_reading(profile, module))
		return;
	open_file(profile, module);
	PUSH(batch->modules, module);
}

void module_read_ahead(struct profile *profile)
{
	struct batch batch = { .profile = profile };

	EACH(frame, profile->frames)
		add_to_batch(&batch, profile, frame->at.module);
	EACH(arc, profile->arcs) {
		add_to_batch(&batch, profile, arc->caller.module);
		add_to_batch(&batch, profile, arc->callee.module);
	}
	parallel_for(batch.modules.count, read_and_identify, &batch);
	free(batch.modules.items);
}

static void use_saved(struct module *module, struct saved_binary *saved)
{
	binary_close(&module->binary);
	free(module->symbols.items);
	module->binary = saved_take(saved);
	module->symbols = symbols_read(&module->binary);
	module->doubt = saved->doubt;
}

/* The file wins only if it has more: debug information installed since, or names for a later file.
 */
static const char *choose_names(struct profile *profile, struct module *module)
{
	struct saved_binary *saved = saved_find(&profile->saved, module->path, module->build_id);

	if (needs_reading(profile, module)) {
		open_file(profile, module);
		read_file(profile, module);
	}
	if (!saved)
		return module->binary.knowledge ? NULL : module->problem;
	if (module->binary.knowledge > saved->binary.knowledge ||
	    (module->has_unsaved && module->binary.knowledge)) {
		/* A debug file has no code and no PLT. */
		if (!module->binary.code && !module->is_jit) {
			module->stripped = saved_take(saved);
			module->binary.excerpts = module->stripped.excerpts;
			module->stripped.excerpts = (struct excerpts){ 0 };
			free(module->symbols.items);
			module->symbols = symbols_read(&module->binary);
		}
		module->doubt = module->doubt ? module->doubt : saved->doubt;
		return NULL;
	}
	use_saved(module, saved);
	return module->has_unsaved ? module->problem : NULL;
}

const struct symbol *module_find_variable(struct profile *profile, uint32_t position,
					  uint64_t address)
{
	struct module *module = profile_open_module(profile, position);

	if (!module->has_read_variables && position != NO_MODULE)
		module->variables = variables_read(&module->binary);
	module->has_read_variables = true;
	return symbols_find(&module->variables, address);
}

const char *module_build_id(const struct module *module)
{
	return module->build_id[strspn(module->build_id, "0123456789abcdef")] ? ""
									      : module->build_id;
}

static bool has_ada(const struct module *module)
{
	EACH(symbol, module->symbols)
		if (symbol->name && strcmp(symbol->name, ADA_MARK) == 0)
			return true;
	return strncmp(module->name, "libgna", strlen("libgna")) == 0;
}

static bool is_in_gap(const struct profile *profile, uint32_t module, struct location at)
{
	return at.module == module &&
	       gaps_has(symbols_find(&AT(profile->modules, module)->symbols, at.address));
}

static bool has_run_in_a_gap(const struct profile *profile, uint32_t module)
{
	EACH(frame, profile->frames)
		if (is_in_gap(profile, module, frame->at))
			return true;
	EACH(arc, profile->arcs)
		if (is_in_gap(profile, module, arc->caller) ||
		    is_in_gap(profile, module, arc->callee))
			return true;
	return false;
}

struct module *profile_open_module(struct profile *profile, uint32_t position)
{
	struct module *module = &profile->modules.items[position];

	if (module->is_open)
		return module;

	const char *problem = choose_names(profile, module);

	module->is_open = true;
	/* Only at the end of a run is it sure that no more addresses will come. */
	if (gaps_fill(&module->symbols, &module->binary) &&
	    (!profile->options.is_at_end_of_run || has_run_in_a_gap(profile, position)))
		gaps_cut_at_entries(&module->symbols, &module->binary);
	module->has_ada = has_ada(module);
	/* The vDSO has no path, and differs between kernels. */
	if (problem && strchr(module->path, '/'))
		module_warn(
			profile, "no-names",
			format_string(
				"cannot name %s functions in %s: %s; they are shown as addresses%s",
				module->symbols.count ? "some" : "the", module->path, problem,
				module->is_jit ? ""
					       : " unless you name a copy of the file, as in "
						 "'gmon report COPY gmon.data'"));
	if (module->why_no_lines)
		module_warn(profile, "no-lines",
			    format_string("%s has no source lines: %s", module->path,
					  module->why_no_lines));
	if (module->doubt)
		module_warn(profile, "unverified-binary", format_string("%s", module->doubt));
	return module;
}

void module_warn_of_split_units(struct profile *profile)
{
	EACH(module, profile->modules) {
		if (module->binary.source.missing_split && !module->has_warned_of_split)
			module_warn(
				profile, "no-inlines",
				format_string("inlined code in %s is not told apart: neither %s "
					      "nor %s.dwp was found from this build; give their "
					      "directory with --debug-dir",
					      module->path, module->binary.source.missing_split,
					      module->name));
		module->has_warned_of_split = module->binary.source.missing_split;
	}
}

/* Compilers add a few short functions without unwind entries to every program and library. */
static bool is_start_up_code(const struct symbol *symbol)
{
	enum { LONGEST = 256 };

	return symbol->name ? selection_takes("_init,_fini,frame_dummy,*register_tm_clones,"
					      "__do_global_dtors_aux,call_weak_fn,__gmon_start__",
					      symbol->name, 0)
			    : symbol->end - symbol->start <= LONGEST;
}

const struct module *module_without_unwind_entries(const struct profile *profile, uint32_t process)
{
	double *seconds = allocate(profile->modules.count, sizeof *seconds);
	uint32_t *outermost = allocate(profile->frames.count, sizeof *outermost), most = NONE;

	for (uint32_t i = 0; i < profile->frames.count; i++)
		outermost[i] = profile->frames.items[i].caller == NONE
				       ? i
				       : outermost[profile->frames.items[i].caller];
	EACH(sample, profile->samples) {
		if (AT(profile->threads, sample->thread)->process != process)
			continue;

		struct location at = AT(profile->frames, outermost[sample->frame])->at;
		const struct symbol *symbol =
			symbols_find(&AT(profile->modules, at.module)->symbols, at.address);

		if (at.module == NO_MODULE ? at.address != 0
					   : AT(profile->modules, at.module)->is_jit ||
						     (symbol && symbol->lacks_unwind_entry &&
						      !is_start_up_code(symbol))) {
			seconds[at.module] += sample->seconds;
			most = most == NONE || seconds[at.module] > seconds[most] ? at.module
										  : most;
		}
	}
	free(seconds);
	free(outermost);
	return most == NONE ? NULL : AT(profile->modules, most);
}
