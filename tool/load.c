#include "tool/load.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool selection_takes(const char *patterns, const char *name, uint64_t id)
{
	char number[24];

	if (!patterns || strcmp(patterns, name) == 0)
		return true;
	snprintf(number, sizeof number, "%" PRIu64, id);

	char *copy = format_string("%s", patterns), *rest = copy;
	bool takes = false;

	for (char *pattern; !takes && (pattern = strsep(&rest, ","));)
		takes = (id && strcmp(pattern, number) == 0) || strcmp(pattern, name) == 0 ||
			fnmatch(pattern, name, 0) == 0;
	free(copy);
	return takes;
}

static void select_threads(struct profile *profile, struct selection selection)
{
	bool has_process = false, has_thread = false;

	EACH(process, profile->processes) {
		process->is_selected = selection_takes(selection.process, process->name,
						       process->numbers[PROCESS_PID]);
		has_process |= process->is_selected;
	}
	EACH(thread, profile->threads) {
		thread->is_selected = !thread->is_sampler &&
				      process_of(profile, thread)->is_selected &&
				      selection_takes(selection.thread, thread->name,
						      thread->numbers[THREAD_TID]);
		has_thread |= thread->is_selected;
	}
	if (selection.process && !has_process)
		fail("no process matches '%s'; 'gmon threads' lists them", selection.process);
	if (selection.thread && !has_thread)
		fail("no thread matches '%s'; 'gmon threads' lists them", selection.thread);
}

static void drop_unselected(struct profile *profile)
{
	size_t samples = 0, arcs = 0;

	EACH(sample, profile->samples)
		if (profile->threads.items[sample->thread].is_selected)
			profile->samples.items[samples++] = *sample;
	EACH(arc, profile->arcs)
		if (profile->threads.items[arc->thread].is_selected)
			profile->arcs.items[arcs++] = *arc;
	profile->samples.count = samples;
	profile->arcs.count = arcs;
}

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
	if (profile->is_plain && (selection.thread || selection.process))
		fail("a gmon.out has no threads or processes to choose from; use 'gmon run'");
	select_threads(profile, selection);
	drop_unselected(profile);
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
