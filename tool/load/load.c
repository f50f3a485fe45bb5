#include "tool/load/load.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "format/gmon_out_read.h"
#include "tool/load/check_runs.h"
#include "tool/load/load_detail.h"
#include "tool/load/load_gmon_out.h"
#include "tool/util/file.h"
#include "tool/util/output.h"

struct loading {
	struct profile *profile;
	const char *program;	  /* that the command line names, or NULL */
	struct index directories; /* whose saved names have been read */
	size_t packed_run;	  /* the only one to take from a pack, or 0 */
	struct index runs;	  /* of the files that are kept */
};

static bool is_newer(const char *path, const char *other)
{
	struct stat first, second;

	return stat(path, &first) == 0 && stat(other, &second) == 0 && S_ISREG(second.st_mode) &&
	       (int64_t)file_modified_ns(&first) > (int64_t)file_modified_ns(&second);
}

/* A gmon.out does not name its program. */
static uint32_t executable_for(struct profile *profile, const char *program, const char *data)
{
	if (!program && !input_is_elf("a.out"))
		fail("%s does not say which program made it; name that too, as in 'gmon report "
		     "./app %s'",
		     data, data);
	program = program ? program : "a.out";

	uint32_t position =
		profile_add_module(profile, format_string("%s", program), copy_string(NULL, 0));
	struct module *module = &profile->modules.items[position];

	if (!profile->is_plain && is_newer(program, data)) {
		char *doubt = format_string(
			"%s is newer than %s; if it has been rebuilt since, the names are wrong",
			program, data);

		module->doubt = pool_add(&profile->saved.strings, doubt);
		free(doubt);
	}
	if (!profile->is_plain) {
		struct binary binary;
		const char *problem = binary_open(&binary, program, "");

		if (problem)
			fail("cannot read %s: %s", program, problem);
		binary_close(&binary);
	}
	return position;
}

/* The profile is whole without it, so damage to it does not end the command. */
static void load_record(struct profile *profile, const struct input *input)
{
	size_t before = profile->runs.count, offset;
	const char *problem = run_record_read(&profile->runs, input, &offset);

	if (!problem)
		return;
	while (profile->runs.count > before)
		run_record_free(&profile->runs.items[--profile->runs.count]);
	warnings_add(
		&profile->run_warnings, "damaged-record",
		"cannot use %s: %s (at byte %zu); the profile is whole, but time that is in no "
		"profile may go unnoticed",
		input->path, problem, offset);
}

/* Its name in a pack, "RUN/NAME".  A run is the files of one directory, or one gmon.out. */
static const char *packed_name(struct loading *loading, const struct input *input)
{
	const char *base = basename(input->path);
	char *run = copy_string(input->path, input->kind == INPUT_GMON_OUT
						     ? strlen(input->path)
						     : (size_t)(base - input->path));
	char *name = format_string("%u/%s", index_add_string(&loading->runs, 0, run) + 1, base);
	const char *kept = pool_add(&loading->profile->saved.strings, name);

	free(run);
	free(name);
	return kept;
}

/* Takes INPUT's bytes.  For a gmon.out from a pack, PROGRAM is its module; or else NONE. */
static void load_input(struct loading *loading, struct input input, uint32_t program)
{
	struct profile *profile = loading->profile;
	const char *path = input.path, *problem = NULL;
	size_t offset = 0;

	if (input.kind == INPUT_GMON_OUT && profile->options.needs_detail)
		fail("%s is a gmon.out, which does not hold what 'gmon %s' needs; use 'gmon run'",
		     path, profile->options.needs_detail);
	if (input.kind != INPUT_RUN && profile->processes.count > 0 &&
	    profile->is_plain != (input.kind == INPUT_GMON_OUT))
		fail("%s: give either detail files or gmon.out files; together they would count "
		     "everything twice",
		     path);
	if (input.kind == INPUT_RUN) {
		load_record(profile, &input);
	} else if (input.kind == INPUT_DETAIL) {
		problem = load_detail(profile, &input, &offset);
	} else if (!(problem = load_gmon_out(profile, &input, NONE, &offset))) {
		/* The damage comes first, since naming the program would not help. */
		program =
			program == NONE ? executable_for(profile, loading->program, path) : program;
		load_gmon_out(profile, &input, program, &offset);
	}
	if (problem)
		input_refuse(path, problem, offset);
	if (profile->options.keeps_files)
		PUSH(profile->files, (struct saved_input){ packed_name(loading, &input),
							   input.bytes, input.size, program });
	else
		free(input.bytes);
}

static enum input_kind kind_of_packed(const struct saved_input *packed)
{
	if (gmon_out_has_magic(packed->bytes, packed->size))
		return INPUT_GMON_OUT;
	return packed->size >= INPUT_MAGIC_SIZE &&
			       memcmp(packed->bytes, RUN_RECORD_MAGIC, INPUT_MAGIC_SIZE) == 0
		       ? INPUT_RUN
		       : INPUT_DETAIL;
}

/* Release 0.2 did not number the runs, but put each directory's records after its profiles. */
static bool begins_run(const struct saved_input *packed, const struct saved_input *previous)
{
	size_t length = (size_t)(basename(packed->name) - packed->name);

	if (length > 0)
		return strncmp(packed->name, previous->name, length) != 0;
	return kind_of_packed(packed) == INPUT_GMON_OUT ||
	       (kind_of_packed(packed) == INPUT_DETAIL && kind_of_packed(previous) == INPUT_RUN);
}

/* Add the pack INPUT to SAVED.  Returns the run of each new file, counting from 1; allocated. */
static size_t *read_pack(struct saved *saved, struct input input)
{
	size_t first = saved->inputs.count, offset;
	const char *problem = saved_read(saved, input.bytes, input.size, &offset);

	if (problem)
		input_refuse(input.path, problem, offset);
	free(input.bytes);

	size_t *runs = allocate(saved->inputs.count - first + 1, sizeof *runs);

	runs[0] = 1;
	for (size_t i = first + 1; i < saved->inputs.count; i++)
		runs[i - first] = runs[i - first - 1] +
				  begins_run(AT(saved->inputs, i), AT(saved->inputs, i - 1));
	return runs;
}

size_t load_count_runs(const char *path)
{
	if (!file_begins(path, SAVED_MAGIC))
		return 1;

	struct saved saved = { 0 };
	size_t *runs = read_pack(&saved, input_read(path));
	size_t count = runs[saved.inputs.count ? saved.inputs.count - 1 : 0];

	free(runs);
	saved_free(&saved);
	return count;
}

static void load_pack(struct loading *loading, struct input input)
{
	struct profile *profile = loading->profile;
	struct saved *saved = &profile->saved;
	size_t first = saved->inputs.count, *runs = read_pack(saved, input);

	for (size_t i = first; i < saved->inputs.count; i++) {
		if (loading->packed_run && runs[i - first] != loading->packed_run)
			continue;

		struct saved_input *packed = AT(saved->inputs, i);
		const struct saved_binary *program =
			packed->program == NONE ? NULL : AT(saved->binaries, packed->program);
		char *path = format_string("%s/%zu/%s", input.path, runs[i - first],
					   basename(packed->name));

		load_input(
			loading,
			(struct input){ path, kind_of_packed(packed), packed->bytes, packed->size },
			program ? profile_add_module(profile, format_string("%s", program->path),
						     format_string("%s", program->identity))
				: NONE);
		packed->bytes = NULL;
		free(path);
	}
	free(runs);
}

/* The binaries may still be there, so damage to saved names does not end the command. */
static void load_saved_names(struct profile *profile, const char *path)
{
	size_t size = 0, offset = 0;
	uint64_t modified;
	struct stat status;
	char *bytes = file_read_regular(path, &size, &modified);
	const char *problem = bytes ? saved_read(&profile->saved, (uint8_t *)bytes, size, &offset)
				    : strerror(errno);

	if (stat(path, &status) == 0 && !profile->options.is_at_end_of_run)
		output_protect(&status);
	if (problem) {
		warnings_add(&profile->name_warnings, "damaged-names",
			     "cannot use the names saved in %s: %s (at byte %zu); names come from "
			     "the binaries where those still match",
			     path, problem, offset);
		if (!profile->options.keeps_quiet)
			say("%s", LAST(profile->name_warnings)->message);
	}
	free(bytes);
}

static void load_names_beside(struct loading *loading, const char *path)
{
	size_t length = (size_t)(basename(path) - path), known = loading->directories.keys.count;
	char *directory = length ? copy_string(path, length - (length > 1)) : format_string(".");

	if (index_add_string(&loading->directories, 0, directory) == known) {
		string_list paths = { 0 };

		input_list_directory(directory, SAVED_SUFFIX, &paths);
		EACH(names, paths)
			load_saved_names(loading->profile, *names);
		strings_free(&paths);
	}
	free(directory);
}

/* A program beside detail files is their executable, which may have been moved or unstripped. */
static void use_program(struct profile *profile, const char *program)
{
	struct binary binary;
	const char *problem = binary_open(&binary, program, "");
	bool is_used = false;

	if (problem)
		fail("cannot read %s: %s", program, problem);
	EACH(module, profile->modules) {
		if (*module->build_id ? strcmp(module->build_id, binary_identity(&binary)) == 0
				      : strcmp(module->name, basename(program)) == 0) {
			module->named_file = program;
			is_used = true;
		}
	}
	binary_close(&binary);
	if (!is_used)
		fail("%s is not the program that made this profile (%s), or has been rebuilt "
		     "since; the profile can be read without naming it",
		     program,
		     profile->modules.items[profile_first_process(profile)->executable].path);
}

static void load_files(struct loading loading, const string_list *paths,
		       struct load_options options)
{
	struct profile *profile = loading.profile;
	const char *program = loading.program;

	profile_start(profile, options);
	EACH(path, *paths) {
		struct input input = input_read(*path);

		if (input.kind == INPUT_DETAIL)
			load_names_beside(&loading, *path);
		if (input.kind == INPUT_PACK)
			load_pack(&loading, input);
		else
			load_input(&loading, input, NONE);
	}
	index_free(&loading.directories);
	index_free(&loading.runs);
	if (profile->processes.count == 0)
		fail("%s goes with a profile, but is not one; name its directory", *AT(*paths, 0));
	check_runs(profile);
	if (program && (!profile->is_plain || profile->saved.inputs.count > 0))
		use_program(profile, program);
}

void load_paths(struct profile *profile, const string_list *paths, const char *program,
		struct load_options options)
{
	load_files((struct loading){ .profile = profile, .program = program }, paths, options);
}

void load_run(struct profile *profile, char *const *operands, size_t packed_run,
	      struct selection selection, struct load_options options)
{
	const char *program = NULL;
	string_list paths = input_expand(operands, &program);

	if (range_is_chosen(selection.range) && options.time_detail == KEEP_TOTALS)
		options.time_detail = KEEP_SLICES;
	load_files((struct loading){ .profile = profile,
				     .program = program,
				     .packed_run = packed_run },
		   &paths, options);
	strings_free(&paths);
	selection_apply(profile, selection);
}

void load_profile(struct profile *profile, char *const *operands, struct selection selection,
		  struct load_options options)
{
	load_run(profile, operands, 0, selection, options);
}
