/* gmon doctor: why a program's profile is, or will be, missing or empty. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/doctor/advice.h"
#include "tool/figures/explain.h"
#include "tool/load/load.h"
#include "tool/model/naming.h"
#include "tool/run/run.h"
#include "tool/util/escape.h"
#include "tool/util/file.h"
#include "tool/util/json.h"
#include "tool/util/text.h"

static void examine_names(warning_list *findings, const char *path)
{
	struct binary binary;

	binary_open(&binary, path, "");

	const char *unreadable = binary_debug_problem(&binary);
	symbol_list symbols = symbols_read(&binary);

	if (unreadable)
		warnings_add(findings, "no-lines", "%s has no source lines: %s", path, unreadable);
	if (binary.knowledge < KNOWS_SYMBOLS)
		warnings_add(findings, "no-names",
			     "%s is stripped and no debug file was found, so its functions will be "
			     "shown as addresses; install its debug package, or do not strip it",
			     path);
	free(symbols.items);
	binary_close(&binary);
}

static void examine_libraries(warning_list *findings, const char *path)
{
	string_list missing = { 0 }, found = run_list_libraries(path, &missing);

	EACH(name, missing)
		warnings_add(findings, "no-library",
			     "%s cannot start%s: the loader does not find %s; add its directory to "
			     "LD_LIBRARY_PATH, or link with -Wl,-rpath,DIRECTORY",
			     path, text_starts(*name, "libgmon.so") ? " without 'gmon run'" : "",
			     *name);
	strings_free(&missing);
	strings_free(&found);
}

static void examine_program(warning_list *findings, const char *path)
{
	struct traits traits = traits_read(path);
	const char *obstacle = advice_why_not_loaded(&traits);

	if (!traits.is_elf && file_begins(path, "#!")) {
		warnings_add(
			findings, "script",
			"%s is a script, so 'gmon run' profiles its interpreter and whatever it "
			"starts; ask about one of those",
			path);
		return;
	}
	if (!traits.is_elf) {
		struct binary binary;

		fail("cannot examine %s: %s", path, binary_open(&binary, path, ""));
	}
	if (!traits.is_foreign && !traits.has_other_libc && !traits.is_library && !traits.is_static)
		examine_libraries(findings, path);
	if (obstacle)
		warnings_add(findings, "not-loaded", "'gmon run' cannot profile %s: %s", path,
			     obstacle);
	if (!traits.is_foreign && !(obstacle && traits.is_go))
		advice_on_gmon_out(findings, path, &traits);
	if (traits.is_linked_with_pg && !traits.needs_libgmon && !traits.holds_libgmon &&
	    (traits.has_symbol_table || !traits.is_static))
		warnings_add(
			findings, "glibc-runtime",
			"%s is not linked with -lgmon, so unless libgmon is preloaded, as by "
			"'gmon run', it has glibc's runtime: that writes nothing if the program "
			"ends by _exit() or a signal, and misses time in libraries",
			path);
	if (traits.needs_libgmon && traits.needs_libc_first && !traits.is_library)
		warnings_add(findings, "glibc-runtime",
			     "%s is linked with -lc before -lgmon, so unless libgmon is preloaded, "
			     "as by 'gmon run', glibc's functions take the place of its own; put "
			     "-lgmon first",
			     path);
	if (access(".", W_OK) != 0)
		warnings_add(findings, "not-writable",
			     "gmon.out goes to the working directory, and this one cannot be "
			     "written: %s",
			     strerror(errno));
	examine_names(findings, path);
}

/* An empty directory or file is a finding here, and not bad input. */
static bool is_empty(warning_list *findings, const char *path)
{
	string_list files = { 0 };
	struct stat status;

	if (input_list_directory(path, DETAIL_SUFFIX, &files) && files.count == 0) {
		char *why = input_why_empty(path);

		warnings_add(findings, "no-profile", "%s", why);
		free(why);
		return true;
	}
	strings_free(&files);
	if (stat(path, &status) != 0)
		warnings_add(findings, "no-profile", "there is no profile at %s: %s", path,
			     strerror(errno));
	else if (S_ISREG(status.st_mode) && status.st_size == 0)
		warnings_add(findings, "no-profile",
			     "%s is empty: the disk was full, or the program was killed while it "
			     "wrote",
			     path);
	else
		return false;
	return true;
}

static bool is_detail(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       (S_ISDIR(status.st_mode) || input_is_detail(path) || file_begins(path, SAVED_MAGIC));
}

/* A gmon.out needs its program.  Detail files name theirs, which may be a script's interpreter. */
static void examine_profile(warning_list *findings, char *program, char *path)
{
	struct profile profile;

	if (is_empty(findings, path))
		return;
	load_profile(&profile, (char *[]){ path, is_detail(path) ? NULL : program, NULL },
		     (struct selection){ 0 }, (struct load_options){ .keeps_quiet = true });
	profile_name_functions(&profile);
	explain_add_warnings(findings, &profile);
	EACH(warning, profile.name_warnings)
		warnings_add(findings, warning->kind, "%s", warning->message);
	profile_free(&profile);
}

static void print_findings(const warning_list *findings, const char *program, bool as_json)
{
	struct json json = { .out = stdout };
	struct index said = { 0 };

	if (as_json) {
		json_open(&json, NULL, '{');
		json_open(&json, "warnings", '[');
	}
	EACH(finding, *findings) {
		size_t before = said.keys.count;

		/* The program and its profile often show the same fault. */
		if (index_add_string(&said, 0, finding->message) < before)
			continue;
		if (as_json) {
			warning_put_json(&json, finding);
		} else {
			put_text(stdout, finding->message);
			putchar('\n');
		}
	}
	if (as_json) {
		json_close(&json, ']');
		json_close(&json, '}');
	} else if (findings->count == 0 && !program) {
		puts("Nothing is wrong that can be seen in this profile.");
	} else if (findings->count == 0) {
		fputs("Nothing is wrong that can be seen: ", stdout);
		put_text(stdout, program);
		puts(" is ready to be profiled, with call counts.");
	}
	index_free(&said);
}

static int run(int count, char **arguments)
{
	const char *as_json = NULL;
	const struct flag flags[] = { { "json", 0, NULL, "print JSON", &as_json },
				      DEBUG_DIRECTORY_FLAG,
				      { 0 } };
	char **operands = command_parse(&doctor_command, flags, count, arguments, false);
	warning_list findings = { 0 };

	if (!operands[0] || (operands[1] && operands[2]))
		command_misused(&doctor_command, "name a program, a profile, or both");

	const bool is_profile = is_detail(operands[0]) || file_begins(operands[0], "gmon");
	char *named = operands[is_profile], *profile = operands[!is_profile];
	char *found = !named || access(named, F_OK) == 0 ? NULL : run_find_program(named);
	/* As detail files have it, so that a fault that both show is worded alike. */
	char *program = named ? realpath(found ? found : named, NULL) : NULL;

	if (named && !program)
		fail("cannot examine %s: %s", named, strerror(errno));
	if (program)
		examine_program(&findings, program);
	if (profile)
		examine_profile(&findings, program, profile);
	print_findings(&findings, program, as_json);
	warnings_free(&findings);
	free(program);
	free(found);
	return STATUS_OK;
}

const struct command doctor_command = {
	"doctor",
	"[OPTION...] [PROGRAM] [PROFILE]",
	"Say why a profile is, or will be, missing or empty",
	"  gmon doctor ./app\n"
	"  gmon doctor ./app gmon.data\n",
	run,
};
