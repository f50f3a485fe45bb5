/* Finding the runs that are to be compared. */
#include "tool/diff/diff.h"

#include <string.h>
#include <unistd.h>

#include "tool/load/load.h"
#include "tool/model/input_runs.h"

/* Takes PATH, which is one run or a pack of several. */
static void add_path(struct comparison *comparison, enum side side, char *path, char *program)
{
	size_t count = load_count_runs(path);

	for (size_t i = 1; i <= count; i++)
		PUSH(comparison->runs,
		     (struct compared_run){
			     .name = count > 1 ? format_string("run %zu of %s", i, path) : path,
			     .path = path,
			     .program = program,
			     .packed_run = i,
			     .side = side });
	comparison->run_counts[side] += count;
}

/* Returns the program that was named among the OPERANDS, or else PROGRAM. */
static char *add_side(struct comparison *comparison, enum side side, char **operands, size_t count,
		      char *program)
{
	string_list paths = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (input_is_elf(operands[i]))
			program = operands[i];
		else if (access(operands[i], F_OK) == 0)
			input_add_runs(&paths, operands[i]);
		else
			for (char *rest = operands[i], *path; (path = strsep(&rest, ","));)
				input_add_runs(&paths, path);
	}
	input_drop_extra_runs(&paths, &comparison->warnings);
	EACH(path, paths)
		add_path(comparison, side, *path, program);
	free(paths.items);
	return program;
}

/* Returns false unless DIRECTORY is one that gmon compare has filled. */
static bool add_compared(struct comparison *comparison, const char *directory)
{
	char *packs[] = { format_string("%s/before.pack", directory),
			  format_string("%s/after.pack", directory) };
	bool has_both = access(packs[BEFORE], F_OK) == 0 && access(packs[AFTER], F_OK) == 0;

	for (enum side side = BEFORE; side < SIDES; side++) {
		if (has_both)
			add_side(comparison, side, &packs[side], 1, NULL);
		free(packs[side]);
	}
	return has_both;
}

void diff_add_runs(struct comparison *comparison, const struct command *command, char **operands)
{
	size_t count = 0, border = SIZE_MAX;

	for (; operands[count]; count++)
		if (strcmp(operands[count], "vs") == 0)
			border = count;
	if (border != SIZE_MAX) {
		char *program = add_side(comparison, BEFORE, operands, border, NULL);

		add_side(comparison, AFTER, operands + border + 1, count - border - 1, program);
		if (!comparison->run_counts[BEFORE] || !comparison->run_counts[AFTER])
			command_misused(command, "name at least one run on each side of 'vs'");
		return;
	}
	if (count == 1 && add_compared(comparison, operands[0]))
		return;

	char *program = count > 0 && input_is_elf(operands[0]) ? (count--, *operands++) : NULL;
	static char last[] = USUAL_DIRECTORY, earlier[] = USUAL_DIRECTORY ".old";
	char *sides[] = { count > 0 ? operands[0] : earlier, count > 1 ? operands[1] : last };

	if (count > 2 || input_is_elf(sides[BEFORE]) || input_is_elf(sides[AFTER]))
		command_misused(command, "with more than two operands, put 'vs' between those "
					 "before and those after");
	add_side(comparison, BEFORE, &sides[BEFORE], 1, program);
	add_side(comparison, AFTER, &sides[AFTER], 1, program);
}
