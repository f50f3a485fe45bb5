#include "tool/model/load.h"

#include <string.h>
#include <sys/stat.h>

static bool is_newer(const char *path, const char *other)
{
	struct stat first, second;

	return stat(path, &first) == 0 && stat(other, &second) == 0 && S_ISREG(second.st_mode) &&
	       (first.st_mtim.tv_sec != second.st_mtim.tv_sec
			? first.st_mtim.tv_sec > second.st_mtim.tv_sec
			: first.st_mtim.tv_nsec > second.st_mtim.tv_nsec);
}

/* A gmon.out does not name its program. */
static uint32_t executable_for(struct profile *profile, const char *program, const char *data)
{
	if (!program && !input_is_elf("a.out"))
		fail("%s does not say which program made it; name that too, as in 'gmon report "
		     "./app %s'",
		     data, data);
	program = program ? program : "a.out";
	if (!profile->is_plain && is_newer(program, data))
		say("%s is newer than %s; if it has been rebuilt since, the names are wrong",
		    program, data);
	return profile_add_module(profile, format_string("%s", program), copy_string(NULL, 0));
}

static void load_file(struct profile *profile, const char *path, const char *program,
		      const struct command *needs_detail)
{
	struct input input = input_read(path);
	const char *problem = NULL;
	size_t offset = 0;

	if (input.kind == INPUT_RUN) {
		if ((problem = run_record_read(&profile->runs, &input, &offset)))
			input_refuse(path, problem, offset);
		free(input.bytes);
		return;
	}
	if (input.kind == INPUT_GMON_OUT && needs_detail)
		fail("%s is a gmon.out, which does not hold what 'gmon %s' needs; use 'gmon run'",
		     path, needs_detail->name);
	if (profile->processes.count > 0 && profile->is_plain != (input.kind == INPUT_GMON_OUT))
		fail("%s: give either detail files or gmon.out files; together they would count "
		     "everything twice",
		     path);
	if (input.kind == INPUT_DETAIL) {
		problem = load_detail(profile, &input, &offset);
	} else {
		/* The damage comes first, since naming the program would not help. */
		problem = load_gmon_out(profile, &input, NONE, &offset);
		if (!problem)
			load_gmon_out(profile, &input, executable_for(profile, program, path),
				      &offset);
	}
	if (problem)
		input_refuse(path, problem, offset);
	free(input.bytes);
}

static void load(struct profile *profile, const struct command *needs_detail, char *const *operands,
		 struct selection selection, bool with_events)
{
	const char *program = NULL;
	string_list paths = input_expand(operands, &program);

	profile_start(profile);
	profile->wants_events = with_events;
	EACH(path, paths)
		load_file(profile, *path, program, needs_detail);
	strings_free(&paths);
	selection_apply(profile, selection);
}

void load_profile(struct profile *profile, char *const *operands, struct selection selection)
{
	load(profile, NULL, operands, selection, false);
}

void load_detail_only(struct profile *profile, const struct command *command, char *const *operands,
		      struct selection selection, bool with_events)
{
	load(profile, command, operands, selection, with_events);
}

void load_with_events(struct profile *profile, char *const *operands, struct selection selection)
{
	load(profile, NULL, operands, selection, true);
}
