/* gmon split: a gmon.out for each thread or each module. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "tool/commands/commands.h"
#include "tool/doctor/traits.h"
#include "tool/figures/explain.h"
#include "tool/figures/parts.h"
#include "tool/load/load.h"
#include "tool/util/escape.h"
#include "tool/util/json.h"

static char *unused_path(struct index *taken, const char *directory, const char *name)
{
	char *path = format_string("%s/%s.gmon.out", directory, name);

	for (size_t number = 2, before = taken->keys.count;
	     index_add_string(taken, 0, path) != before;) {
		free(path);
		path = format_string("%s/%s.%zu.gmon.out", directory, name, number++);
	}
	return path;
}

static void announce(struct json *json, const char *path, const char *image)
{
	if (json) {
		json_open(json, NULL, '{');
		json_text(json, "path", path);
		json_text(json, "image", image);
		json_close(json, '}');
		return;
	}

	const struct traits traits = traits_read(image);

	if (!traits.is_elf)
		say("%s is not there; give gprof a copy of it", image);
	/* Stock gprof refuses a stripped file. */
	fputs(traits.is_elf && !traits.has_symbol_table ? "gmon gprof " : "gprof ", stdout);
	put_word(stdout, image);
	putchar(' ');
	put_word(stdout, path);
	putchar('\n');
}

static void write_parts(struct parts *parts, const char *directory, struct json *json)
{
	struct index taken = { 0 };

	if (mkdir(directory, 0777) != 0 && errno != EEXIST)
		fail("cannot make %s: %s", directory, strerror(errno));
	EACH(part, *parts) {
		if (!part->name)
			continue;

		char *path = unused_path(&taken, directory, part->name);

		parts_write(parts, part, path);
		announce(json, path, parts->profile->modules.items[part->module].path);
		free(path);
	}
	if (taken.keys.count == 0)
		say("the profile has no samples or calls, so there was nothing to write");
	index_free(&taken);
}

static int run(int count, char **arguments)
{
	struct selection selection = { 0 };
	const char *by = NULL, *directory = NULL, *as_json = NULL;
	const struct flag flags[] = {
		{ "by", 'b', "thread|module", "what gets a file of its own", &by },
		{ "output", 'o', "DIR", "where to write them", &directory },
		SELECTION_FLAGS(selection),
		RANGE_FLAGS(selection.range),
		{ "json", 0, NULL, "list the files as JSON", &as_json },
		{ 0 },
	};
	char **operands = command_parse(&split_command, flags, count, arguments, false);
	struct profile profile;
	enum division division = command_choice(&split_command, "by", by,
						(const char *[]){ "thread", "module", NULL });
	struct json json = { .out = stdout };

	if (!directory)
		command_misused(&split_command, "give -o DIR for the files");
	load_profile(&profile, operands, selection,
		     (struct load_options){ .needs_detail = "split" });

	struct parts parts = parts_make(&profile, division);

	if (as_json) {
		json_open(&json, NULL, '{');
		json_open(&json, "files", '[');
	}
	write_parts(&parts, directory, as_json ? &json : NULL);
	if (as_json) {
		json_close(&json, ']');
		json_close(&json, '}');
	}
	explain_losses(&profile);
	parts_free(&parts);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command split_command = {
	"split",
	"--by thread|module -o DIR [OPTION...] [DIR|FILE...]",
	"Write a standard gmon.out for each thread or library",
	"  gmon split --by thread -o parts\n"
	"  gmon split --by module -o parts && gprof ./libfoo.so parts/libfoo.so.gmon.out\n",
	run,
};
