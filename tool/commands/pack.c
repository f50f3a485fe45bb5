/* gmon pack: a profile and all that it needs of its binaries, in one file. */
#include <string.h>
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/figures/endings.h"
#include "tool/load/load.h"
#include "tool/model/input_runs.h"
#include "tool/run/save_names.h"
#include "tool/util/output.h"

/* Each file's name in the pack begins with the number of its run. */
static bool keeps_runs_apart(const struct profile *profile)
{
	size_t runs = strtoul(LAST(profile->files)->name, NULL, 10);
	struct index ids = { 0 };

	EACH(process, profile->processes)
		index_add(&ids, process->numbers[PROCESS_RUN], 0);

	bool is_apart = runs > 1 && ids.keys.count <= runs;

	index_free(&ids);
	return is_apart;
}

static int run(int count, char **arguments)
{
	const char *path = NULL, *no_source = NULL;
	const struct flag flags[] = {
		{ "output", 'o', "FILE", "the file to write", &path },
		{ "no-source", 0, NULL, "leave out the text of source lines", &no_source },
		DEBUG_DIRECTORY_FLAG,
		SOURCE_DIRECTORY_FLAG,
		{ 0 },
	};
	char **operands = command_parse(&pack_command, flags, count, arguments, false);
	string_list runs = { 0 };
	warning_list warnings = { 0 };
	struct profile profile;

	if (!path || (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO)))
		command_misused(&pack_command, "give -o FILE for the pack");
	source_check_directory();
	for (; *operands; operands++)
		input_add_runs(&runs, *operands);
	input_drop_extra_runs(&runs, &warnings);
	PUSH(runs, NULL);
	load_profile(&profile, runs.items, (struct selection){ 0 },
		     (struct load_options){ .keeps_files = true });
	endings_add_warnings(&warnings, &profile);
	EACH(warning, profile.run_warnings)
		if (strcmp(warning->kind, "mixed-runs") != 0 || !keeps_runs_apart(&profile))
			warnings_add(&warnings, warning->kind, "%s", warning->message);
	warnings_say(&warnings);
	warnings_free(&warnings);
	strings_free(&runs);

	struct output output = output_open(path);

	saved_write(output.stream, &profile, !no_source);
	output_close(&output);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command pack_command = {
	"pack",
	"-o FILE [OPTION...] [DIR|FILE...] | PROGRAM GMON.OUT...",
	"Put a profile in one file that needs no binaries",
	"  gmon pack -o before.pack && make && gmon report before.pack\n"
	"  gmon pack -o baseline.pack base.1 base.2 base.3\n"
	"  gmon pack -o app.pack ./app gmon.out\n",
	run,
};
