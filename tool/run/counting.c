/* gmon run's part in counting without -pg, before the run and after it. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "format/library_list.h"
#include "tool/figures/parts.h"
#include "tool/load/load.h"
#include "tool/model/input.h"
#include "tool/patch/cache.h"
#include "tool/run/job.h"
#include "tool/run/run.h"

static bool has_planning_to_say;

/* WORDS are some of those that the runtime takes as a switch. */
static bool is_one_of(const char *typed, const char *words)
{
	struct library_name name, word, more;

	if (!library_list_next(&typed, &name) || library_list_next(&typed, &more))
		return false;
	while (library_list_next(&words, &word))
		if (word.length == name.length &&
		    strncasecmp(word.start, name.start, name.length) == 0)
			return true;
	return false;
}

/* The planner needs the libraries that this command has, whatever the program makes of the path. */
static void pass_library_path(void)
{
	const char *next = getenv("LD_LIBRARY_PATH");
	char *here = realpath(".", NULL), *setting = format_string("LD_LIBRARY_PATH=");

	for (const char *separator = ""; next && *next; separator = ":") {
		const int length = (int)strcspn(next, ":;");
		const bool is_relative = here && *next != '/' && *next != '$';

		append_string(&setting, separator, "%s%s%.*s", is_relative ? here : "",
			      is_relative ? "/" : "", length, next);
		next += length + (next[length] != '\0');
	}
	setenv(PLAN_PLANNERS_SETTING, setting, 1);
	free(setting);
	free(here);
}

void run_offer_planner(const char *flag)
{
	char *planner = realpath("/proc/self/exe", NULL), *cache = cache_directory();

	if (!planner)
		fail("%s needs /proc, which is not mounted", flag);
	setenv("GMON_PLANNER", planner, 1);
	setenv("GMON_CACHE", cache ? cache : "", 1);
	pass_library_path();
	free(planner);
	free(cache);
}

/* A planner's standard error is the program's, which may be going to anything. */
static void pass_terminal(bool is_quiet)
{
	const char *kind = getenv("TERM");
	const char *terminal =
		is_quiet || (kind && strcmp(kind, "dumb") == 0) ? NULL : ttyname(STDERR_FILENO);

	setenv(PLAN_PLANNERS_TERMINAL, terminal ? terminal : "", 1);
	has_planning_to_say = !is_quiet && !terminal;
}

void run_note_planner(const struct seen_process *planner)
{
	enum { LONG_NS = 2000 * 1000 * 1000, LEAST_CPU_NS = LONG_NS / 4 };

	if (!has_planning_to_say || planner->last_seen - planner->first_seen < LONG_NS ||
	    planner->cpu_ns < LEAST_CPU_NS)
		return;
	has_planning_to_say = false;
	say("planning patches, which takes a while for large files; they are kept for later runs");
}

bool run_prepare_counting(bool is_quiet)
{
	const char *typed = getenv("GMON_COUNT");
	const bool counts =
		typed && typed[strspn(typed, " \t\r\n")] && !is_one_of(typed, "0 no off false n");

	if (counts)
		run_offer_planner("--count");
	if (getenv("GMON_PLANNER"))
		pass_terminal(is_quiet);
	return counts;
}

static void check_names(const struct profile *profile)
{
	const char *list = getenv("GMON_COUNT");

	if (!list || is_one_of(list, "1 yes on true y"))
		return;
	for (struct library_name name; library_list_next(&list, &name);) {
		bool is_found = name.length == 0 || library_name_is_all(name);

		EACH(module, profile->modules) {
			if (is_found || !library_name_matches(name, module->path))
				continue;
			is_found = true;
			if (!module->coverage.is_asked && !module->has_calls)
				say("the calls of %s were not counted: it was compiled with -pg, "
				    "or was not seen as it was opened",
				    module->path);
		}
		if (!is_found)
			say("--count names %.*s, but the run loaded no such library",
			    (int)name.length, name.start);
	}
}

/* Of those with counts, the one that used the most time, since a script may have started it. */
static uint32_t main_program(const struct profile *profile)
{
	uint64_t *times = allocate(profile->modules.count, sizeof *times);
	uint32_t best = NONE;

	EACH(process, profile->processes)
		times[process->executable] += process->numbers[PROCESS_CPU_NS];
	for (uint32_t i = 0; i < profile->modules.count; i++)
		if (AT(profile->modules, i)->is_executable && AT(profile->modules, i)->has_calls &&
		    (best == NONE || times[i] > times[best]))
			best = i;
	free(times);
	return best;
}

static void write_gmon_out(const struct launch *launch, const struct parts *parts, uint32_t program)
{
	const char *path = AT(parts->profile->modules, program)->path;
	char *named = realpath(launch->program, NULL);

	parts_write(parts, &parts->items[program], "gmon.out");
	if (!launch->is_quiet && (!named || strcmp(named, path) != 0))
		say("gmon.out is that of %s, which used the most time", path);
	free(named);
}

bool run_has_patched_program(const struct launch *launch, const struct profile *profile)
{
	/* A rank cannot read the run, of which others are still being written. */
	if (!launch->counts || job_size() > 1)
		return launch->counts;
	EACH(module, profile->modules)
		if (module->is_executable && module->coverage.exact > 0)
			return true;
	return false;
}

void run_conclude_counting(const struct launch *launch, const struct parts *parts,
			   bool has_gmon_out)
{
	const struct profile *profile = parts->profile;

	EACH(module, profile->modules)
		if (module->coverage.problem)
			say("the calls of %s were not counted: %s", module->path,
			    module->coverage.problem);
	check_names(profile);

	uint32_t program = main_program(profile);

	/* With a name for them, each process has written its own. */
	if (program != NONE && !has_gmon_out && !getenv("GMON_OUT") && !getenv("GMON_OUT_PREFIX") &&
	    access(".", W_OK) == 0)
		write_gmon_out(launch, parts, program);
}

static void choose_for_rank(string_list *files, uint64_t rank)
{
	char *path = format_string("gmon.out.%" PRIu64, rank);
	struct profile profile;

	PUSH(*files, NULL);
	load_profile(&profile, files->items, (struct selection){ 0 }, (struct load_options){ 0 });

	uint32_t program = main_program(&profile);
	bool has_others = false;

	EACH(process, profile.processes)
		has_others |= process->executable != program;
	if (program != NONE && has_others && access(path, W_OK) == 0) {
		struct parts parts = parts_make(&profile, BY_PROGRAM);

		parts_write(&parts, &parts.items[program], path);
		parts_free(&parts);
	}
	profile_free(&profile);
	free(path);
}

void run_choose_ranks_programs(const string_list *files)
{
	struct index ranks = { 0 };
	LIST(string_list) groups = { 0 };
	struct input_head head;

	if (getenv("GMON_OUT") || getenv("GMON_OUT_PREFIX"))
		return;
	EACH(path, *files) {
		if (!input_read_head(*path, &head) || !head.numbers[PROCESS_RANK])
			continue;

		uint32_t number = index_add(&ranks, head.numbers[PROCESS_RANK] - 1, 0);
		string_list *group = AT_OR_PUSH(groups, number, (string_list){ 0 });

		PUSH(*group, *path);
	}
	for (size_t i = 0; i < groups.count; i++) {
		if (AT(groups, i)->count > 1)
			choose_for_rank(AT(groups, i), AT(ranks.keys, i)->a);
		free(AT(groups, i)->items);
	}
	free(groups.items);
	index_free(&ranks);
}
