/*
 * Finding the same function in different builds.  Addresses move, so it is known by its module,
 * its name without what compilers add, and as much of its source file's path as is needed.
 */
#include "tool/diff/diff.h"

#include <fnmatch.h>

#include "tool/elf/demangle.h"
#include "tool/elf/shorten.h"
#include "tool/model/display.h"
#include "tool/util/text.h"

/* A function in one run. */
struct member {
	uint32_t run, function;
	const char *file;
};

/* Those of one name and module. */
struct namesakes {
	char *name, *brief; /* the latest run's, without what compilers add */
	const char *short_name;
	bool is_lump; /* all of a module's stripped code */
	LIST(struct member) members;
};

struct matcher {
	struct comparison *comparison;
	struct index module_keys, names;
	LIST(struct module_facts {
		const struct module *first;
		bool is_rebuilt;
	}) modules;
	LIST(struct namesakes) groups;
};

static bool has_program(const struct comparison *comparison, enum side side, const char *name)
{
	EACH(run, comparison->runs)
		EACH(module, run->profile.modules)
			if (run->side == side && module->is_executable &&
			    strcmp(module->name, name) == 0)
				return true;
	return false;
}

/* ./app-old matches ./app-new, and libz.so.1.2 matches libz.so.1.3. */
static uint32_t module_key(struct matcher *matcher, const struct compared_run *run,
			   const struct module *module)
{
	const char *version = strstr(module->name, ".so.");
	size_t length =
		version ? (size_t)(version - module->name) + strlen(".so") : strlen(module->name);

	if (module->is_executable && !has_program(matcher->comparison, !run->side, module->name))
		length = 0;

	char *name = copy_string(module->name, length);
	uint32_t key = index_add_string(&matcher->module_keys, 0, name);

	free(name);
	if (key == matcher->modules.count)
		PUSH(matcher->modules, (struct module_facts){ .first = module });
	return key;
}

static void note_modules(struct matcher *matcher, const struct compared_run *run)
{
	EACH(module, run->profile.modules) {
		uint32_t key = module_key(matcher, run, module);
		struct module_facts *facts = AT(matcher->modules, key);

		/* A gmon.out has no build id, but is read with the program as it is now. */
		if (*module->build_id)
			facts->is_rebuilt |= strcmp(module->build_id, facts->first->build_id) != 0;
		else
			facts->is_rebuilt |= !run->profile.is_plain ||
					     strcmp(module->path, facts->first->path) != 0;
	}
}

/* Assembled code has gcc's temporary object for its file, whose name is new in each build. */
static const char *lasting_file(const struct function *function)
{
	return function->file && fnmatch("cc??????.o", function->file, 0) ? function->file : NULL;
}

static void add_function(struct matcher *matcher, struct member member, uint32_t key)
{
	const struct profile *profile = &AT(matcher->comparison->runs, member.run)->profile;
	const struct function *function = AT(profile->functions, member.function);
	const char *module = module_of(profile, member.function)->name;
	size_t length = strlen(module);

	/* Stripped code is named by its address, which means nothing in another build. */
	bool is_stripped =
		text_starts(function->name, module) && text_starts(function->name + length, "+0x");
	bool is_lump = is_stripped && AT(matcher->modules, key)->is_rebuilt;
	char *lump = format_string("%s+[stripped code]", module);

	/* The full name has no hash or serial number that could differ between builds. */
	char *full = demangle_without_clones(is_lump ? lump : function->full);
	uint32_t group = index_add_string(&matcher->names, key, is_stripped ? full + length : full);
	struct namesakes *namesakes =
		AT_OR_PUSH(matcher->groups, group, (struct namesakes){ .is_lump = is_lump });

	free(namesakes->name);
	free(namesakes->brief);
	namesakes->name = demangle_without_clones(is_lump ? lump : function->name);
	namesakes->brief = demangle_without_clones(is_lump ? lump : function->brief);
	free(lump);
	free(full);
	member.file = is_lump ? NULL : lasting_file(function);
	PUSH(namesakes->members, member);
}

static void add_run(struct matcher *matcher, uint32_t position)
{
	struct compared_run *run = AT(matcher->comparison->runs, position);
	uint32_t *keys = allocate(run->profile.modules.count, sizeof *keys);

	for (size_t i = 0; i < run->profile.modules.count; i++)
		keys[i] = module_key(matcher, run, &run->profile.modules.items[i]);
	for (uint32_t i = 0; i < run->profile.functions.count; i++)
		add_function(matcher, (struct member){ .run = position, .function = i },
			     keys[run->profile.functions.items[i].module]);
	run->change_of_function = allocate(run->profile.functions.count, sizeof(uint32_t));
	free(keys);
}

/* The last DEPTH parts of PATH. */
static const char *path_end(const char *path, size_t depth)
{
	const char *start = path + strlen(path);

	while (start > path && (start[-1] != '/' || --depth > 0))
		start--;
	return start;
}

/* Whether the last DEPTH parts of their paths tell apart all the files that one run has. */
static bool is_deep_enough(const struct namesakes *group, size_t depth)
{
	struct index paths = { 0 }, ends = { 0 };

	EACH(member, group->members) {
		if (member->file) {
			index_add_string(&paths, member->run, member->file);
			index_add_string(&ends, member->run, path_end(member->file, depth));
		}
	}

	bool is_enough = paths.keys.count == ends.keys.count;

	index_free(&paths);
	index_free(&ends);
	return is_enough;
}

/* The later run's names replace the earlier's.  FILE_END is NULL unless it has namesakes. */
static void join(struct comparison *comparison, const struct namesakes *group,
		 const struct member *member, uint32_t position, const char *file_end)
{
	struct compared_run *run = AT(comparison->runs, member->run);
	const struct function *function = AT(run->profile.functions, member->function);

	if (position == comparison->changes.count)
		PUSH(comparison->changes,
		     (struct change){
			     .name = format_string("%s", group->name),
			     .number = position,
			     .by_run = allocate(comparison->runs.count, sizeof(struct figures)) });

	struct change *change = AT(comparison->changes, position);
	bool is_whole = !group->is_lump && display_is_whole(&run->profile, function);
	char *display = demangle_without_clones(function->others.count > 0 ? function->display
						: is_whole		   ? function->full
									   : group->short_name);

	free(change->display);
	change->display = file_end && !strstr(display, basename(file_end))
				  ? format_string("%s (%s)", display, file_end)
				  : format_string("%s", display);
	free(display);
	change->file = member->file ? member->file : change->file;
	change->module = module_of(&run->profile, member->function);
	run->change_of_function[member->function] = position;
}

/* The directories of two builds differ, so no more of a path is used than is needed. */
static void add_changes(struct comparison *comparison, const struct namesakes *group)
{
	uint32_t first = (uint32_t)comparison->changes.count;
	struct index known = { 0 }, ends = { 0 };
	size_t depth = 1;

	while (!is_deep_enough(group, depth))
		depth++;
	EACH(member, group->members)
		if (member->file)
			index_add_string(&known, 0, path_end(member->file, depth));
	EACH(member, group->members) {
		/* Without debug information there is no file, so only a sole one matches. */
		const char *end =
			known.keys.count > 1 && member->file ? path_end(member->file, depth) : NULL;

		join(comparison, group, member, first + index_add_string(&ends, 0, end ? end : ""),
		     end);
	}
	index_free(&known);
	index_free(&ends);
}

void diff_match(struct comparison *comparison)
{
	struct matcher matcher = { .comparison = comparison };

	EACH(run, comparison->runs)
		note_modules(&matcher, run);
	for (uint32_t i = 0; i < comparison->runs.count; i++)
		add_run(&matcher, i);

	/* Names are told apart over all the runs, since one may lack another's namesakes. */
	string_list briefs = { 0 };

	EACH(group, matcher.groups)
		PUSH(briefs, group->brief);

	string_list shorts = shorten_apart(&briefs);

	EACH(group, matcher.groups) {
		group->short_name = *AT(shorts, (size_t)(group - matcher.groups.items));
		add_changes(comparison, group);
		free(group->name);
		free(group->members.items);
	}
	strings_free(&briefs);
	strings_free(&shorts);
	free(matcher.groups.items);
	free(matcher.modules.items);
	index_free(&matcher.module_keys);
	index_free(&matcher.names);
}
