/* gmon run's part in --latency: finding the functions, and saying which cannot be timed. */
#include <fnmatch.h>
#include <string.h>

#include "format/library_list.h"
#include "tool/doctor/traits.h"
#include "tool/elf/inlined.h"
#include "tool/elf/section_walk.h"
#include "tool/model/naming.h"
#include "tool/model/timed_names.h"
#include "tool/run/run.h"
#include "tool/util/say.h"
#include "tool/util/text.h"

enum { MOST_LISTED = 5 };

/* The files that have been looked into are this profile's modules, after the unknown one. */
static struct profile files;
static timed_pattern_list patterns;
static struct index files_with_lists;
static LIST(symbol_list) inlined_lists;

/* For each pattern: whether something has been said of it, or it has taken a function. */
static bool *is_settled;

static const char *name_of(uint32_t module)
{
	return AT(files.modules, module)->name;
}

enum kind { PROGRAM, LIBRARY, LIBC };

static enum kind kind_of(uint32_t module)
{
	if (library_list_has(LIBRARIES_OF_LIBC, name_of(module)))
		return LIBC;
	return AT(files.modules, module)->is_executable ? PROGRAM : LIBRARY;
}

/* Returns its module, or NONE if it is not new or not one to patch. */
static uint32_t add_file(const char *path, bool is_executable)
{
	static struct index seen;
	const size_t before = seen.keys.count;
	char *real = realpath(path, NULL);
	const bool is_new = index_add_string(&seen, 0, real ? real : path) == before;

	free(real);
	if (!is_new || !strchr(path, '/') || strstr(path, "memfd:gmon-stubs") ||
	    library_list_has(LIBRARIES_NEVER_PATCHED, basename(path)))
		return NONE;

	const uint32_t module = timed_names_add_file(&files, path);

	AT(files.modules, module)->is_executable = is_executable;
	return module;
}

static void add_program(const char *word)
{
	char *found = run_find_program(word), *path = found ? realpath(found, NULL) : NULL;
	const struct traits traits = path ? traits_read(path) : (struct traits){ 0 };
	const uint32_t module = traits.is_elf && !traits.is_library ? add_file(path, true) : NONE;

	if (module != NONE && !traits.is_foreign && !traits.has_other_libc && !traits.is_static) {
		string_list libraries = run_list_libraries(AT(files.modules, module)->path, NULL);

		EACH(library, libraries)
			add_file(*library, false);
		strings_free(&libraries);
	}
	free(found);
	free(path);
}

static enum fit best_fit(char *text, enum kind kind)
{
	const struct timed_pattern any = { text, FITS_IN_ANY_CASE, true };
	timed_list found = { 0 };
	enum fit best = FITS_NOT;

	for (uint32_t module = 1; module < files.modules.count; module++) {
		enum fit fit = kind_of(module) == kind
				       ? timed_names_find(&files, module, &any, &found)
				       : FITS_NOT;

		best = fit > best ? fit : best;
	}
	free(found.items);
	return best;
}

static bool has_all_names(void)
{
	EACH(pattern, patterns)
		if (best_fit(pattern->text, PROGRAM) < FITS_THE_END &&
		    best_fit(pattern->text, LIBRARY) < FITS_THE_END)
			return false;
	return true;
}

/* As in "a, b and 3 more", allocated. */
static char *list_names(const timed_list *functions)
{
	char *names = copy_string(NULL, 0);

	for (size_t i = 0; i < functions->count && i < MOST_LISTED; i++)
		append_string(&names, ", ", "%s", AT(files.functions, *AT(*functions, i))->display);
	if (functions->count > MOST_LISTED)
		append_string(&names, " ", "and %zu more", functions->count - MOST_LISTED);
	return names;
}

/* Reading them takes a pass over all the debug information, so they are kept for each file. */
static enum fit find_inlined(uint32_t module, const struct timed_pattern *pattern,
			     timed_list *found)
{
	const symbol_list *symbols =
		AT_OR_PUSH(inlined_lists, index_add(&files_with_lists, module, 0),
			   inlined_symbols(&profile_open_module(&files, module)->binary));

	return timed_names_find_among(&files, module, symbols, pattern, found);
}

static bool say_if_only_inlined(const struct timed_pattern *pattern, enum kind kind)
{
	timed_list inlined = { 0 };

	for (uint32_t module = 1; module < files.modules.count; module++) {
		if (kind_of(module) != kind || !find_inlined(module, pattern, &inlined))
			continue;
		say("cannot time %s: it is only inlined in %s; mark it noinline, or time its "
		    "caller",
		    pattern->text, name_of(module));
		free(inlined.items);
		is_settled[pattern - patterns.items] = true;
		return true;
	}
	return false;
}

/* A name wins over a part of one, even if it has no code; and a program's wins over libc's. */
static void choose_fit(struct timed_pattern *pattern)
{
	const enum fit own = best_fit(pattern->text, PROGRAM);
	const enum fit other = best_fit(pattern->text, LIBRARY), best = own > other ? own : other;

	pattern->least = FITS_THE_END;
	if (own >= FITS_THE_END) {
		pattern->least = own;
	} else if (say_if_only_inlined(pattern, PROGRAM) || other == FITS_WHOLE) {
		pattern->least = FITS_WHOLE;
	} else if (best_fit(pattern->text, LIBC)) {
		pattern->least = FITS_WHOLE;
		pattern->takes_libc = true;
	} else if (other < FITS_THE_END && !say_if_only_inlined(pattern, LIBRARY)) {
		pattern->least = best ? best : FITS_THE_END;
		pattern->takes_libc = !best; /* a script has shown no libc yet */
	}
}

static void say_obstacles(uint32_t module, const timed_list *found, uint64_t *version)
{
	const struct module *home = AT(files.modules, module);
	const struct traits traits = traits_read(home->path);
	struct plan_request request = { .only_timing = true, .is_timing = true };
	struct plan_header plan = { 0 };
	FILE *nowhere = allocated(fopen("/dev/null", "we"));
	timed_list refused[OBSTACLES] = { 0 };

	timed_names_ask(&request, &files, found);
	planner_run(home->binary.code, &request, &plan, nowhere);
	fclose(nowhere);
	if (kind_of(module) == PROGRAM && (traits.is_static || traits.holds_libgmon))
		say("cannot time functions of %s: it is linked statically, or with libgmon.a; use "
		    "gmon_span_begin() there",
		    home->name);
	else if (*plan.refusal && !plan.needs_none)
		say("cannot time functions of %s: %s", home->name, plan.refusal);
	EACH(timed, request.timed) {
		*version = plan_checksum(*version, &timed->address, sizeof timed->address);
		PUSH(refused[timed->obstacle], profile_function_at(&files, module, timed->address));
	}
	for (enum obstacle obstacle = 0; obstacle < OBSTACLES; obstacle++) {
		char *names = list_names(&refused[obstacle]);

		if (obstacle && *names)
			say("cannot time %s in %s safely: %s", names, home->name,
			    coverage_obstacle_words(obstacle));
		free(names);
		free(refused[obstacle].items);
	}
	free(request.timed.items);
}

/* Why the programs may lack a name that is in their source. */
static const char *doubt_of_names(void)
{
	enum knowledge known = KNOWS_NOTHING;

	for (uint32_t module = 1; module < files.modules.count; module++) {
		const struct module *home = profile_open_module(&files, module);

		if (kind_of(module) == PROGRAM && home->binary.knowledge > known)
			known = home->binary.knowledge;
	}
	if (known < KNOWS_SYMBOLS)
		return " (the program is stripped)";
	return known < KNOWS_LINES ? " (it may have been inlined; -g would tell)" : "";
}

/* Say what the user would not expect of what PATTERN takes in MODULE, which is added to ALL. */
static void take(uint32_t module, const struct timed_pattern *pattern, timed_list *all)
{
	timed_list found = { 0 }, inlined = { 0 };
	const enum fit fit = timed_names_find(&files, module, pattern, &found);

	if (!fit)
		return;
	is_settled[pattern - patterns.items] = true;
	if (kind_of(module) != LIBC)
		find_inlined(module, &(struct timed_pattern){ .text = pattern->text, .least = fit },
			     &inlined);

	char *names = list_names(&found), *copies = list_names(&inlined);

	if (fit < FITS_THE_END)
		say("no function is named %s%s, so timing %s in %s", pattern->text,
		    doubt_of_names(), names, name_of(module));
	if (*copies)
		say("calls of %s that were inlined in %s cannot be timed", copies, name_of(module));
	EACH(function, found)
		PUSH(*all, *function);
	free(names);
	free(copies);
	free(found.items);
	free(inlined.items);
}

/* Returns a checksum of the functions that are taken in the files from FIRST on, or 0 for none. */
static uint64_t examine_from(uint32_t first)
{
	uint64_t version = 0;

	for (uint32_t module = first; module < files.modules.count; module++) {
		timed_list found = { 0 };

		EACH(pattern, patterns)
			take(module, pattern, &found);
		if (found.count > 0)
			say_obstacles(module, &found, &version);
		free(found.items);
	}
	return version;
}

static bool imports_way_to_load(Elf *elf)
{
	static const char loaders[] =
		"@(dlopen|dlmopen|?(f)exec[lv]*|posix_spawn?(p)|system|popen)";
	GElf_Sym symbol;

	EACH_SECTION(at, elf) {
		Elf_Data *table =
			at.header.sh_type == SHT_DYNSYM ? elf_getdata(at.section, NULL) : NULL;

		for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
			const char *name = elf_strptr(elf, at.header.sh_link, symbol.st_name);

			if (name && symbol.st_shndx == SHN_UNDEF &&
			    fnmatch(loaders, name, FNM_EXTMATCH) == 0)
				return true;
		}
	}
	return false;
}

/* Whether the run may get code that is in none of the files. */
static bool may_load_more(void)
{
	for (uint32_t module = 1; module < files.modules.count; module++)
		if (imports_way_to_load(profile_open_module(&files, module)->binary.code))
			return true;
	return false;
}

/* Fill a new profile with the functions of the libraries, or else with those of the programs. */
static void list_all(struct profile *names, bool of_libraries)
{
	timed_names_start(names);
	for (uint32_t module = 1; module < files.modules.count; module++) {
		const struct module *home = profile_open_module(&files, module);

		if ((kind_of(module) != PROGRAM) != of_libraries)
			continue;
		EACH(symbol, home->symbols)
			if (symbol->name && !symbol->is_plt_stub &&
			    !text_has_mark(symbol->name, ".cold") &&
			    (symbol->is_global || kind_of(module) != LIBC))
				profile_add_symbol(names, 0, symbol);
	}
}

/* A program's own names are the likelier near misses, since libraries have so many. */
static void say_unmatched(const char *place, const char *outlook)
{
	struct profile names[2];
	size_t listed = 0;

	EACH(pattern, patterns) {
		char *hint = NULL;

		for (size_t i = 0; !is_settled[pattern - patterns.items] && i < COUNT_OF(names) &&
				   !(hint && *hint);
		     i++) {
			if (listed == i)
				list_all(&names[listed++], i > 0);
			free(hint);
			hint = match_near_misses(&names[i], pattern->text);
		}
		if (hint)
			say("no function in %s matches '%s'%s%s%s%s%s", place, pattern->text,
			    doubt_of_names(), outlook, *hint ? "; did you mean '" : "", hint,
			    *hint ? "'?" : "");
		free(hint);
	}
	while (listed > 0)
		profile_free(&names[--listed]);
}

/* TYPED, allocated, with commas for the spaces between two names, but not for those in one. */
static char *with_commas(const char *typed)
{
	char *list = format_string("%s", typed);
	const char *word = list;
	int depth = 0;

	for (char *at = list; *at; at++) {
		depth += (strchr("(<[", *at) != NULL) - (strchr(")>]", *at) != NULL);
		if (*at == ',' && depth <= 0)
			word = at + 1 + strspn(at + 1, " ");
		if (*at == ' ' && depth == 0 && at > word && text_is_word(at[-1]) &&
		    text_is_word(at[strspn(at, " ")]) &&
		    !memmem(word, (size_t)(at - word), "operator", 8) &&
		    !memchr(word, '(', (size_t)(at - word))) {
			*at = ',';
			word = at + 1 + strspn(at + 1, " ");
		}
	}
	return list;
}

static void read_patterns(const char *typed)
{
	if (*typed == '-')
		fail("--latency needs the names of functions, not '%s'", typed);

	char *list = with_commas(typed);
	string_list texts = match_split(list);

	EACH(text, texts) {
		if (**text)
			PUSH(patterns, (struct timed_pattern){ .text = *text });
		else
			free(*text);
	}
	free(texts.items);
	free(list);
	is_settled = allocate(patterns.count, sizeof *is_settled);
}

/* The program must inherit no descriptor of them.  Each is opened again if it is needed. */
static void close_files(void)
{
	struct profile closed;

	timed_names_start(&closed);
	for (uint32_t module = 1; module < files.modules.count; module++) {
		timed_names_add_file(&closed, AT(files.modules, module)->path);
		LAST(closed.modules)->is_executable = kind_of(module) == PROGRAM;
	}
	EACH(list, inlined_lists)
		free(list->items);
	inlined_lists.count = 0;
	index_free(&files_with_lists);
	files_with_lists = (struct index){ 0 };
	profile_free(&files);
	files = closed;
}

bool run_prepare_timing(char *const *command)
{
	const char *typed = getenv("GMON_LATENCY");

	read_patterns(typed ? typed : "");
	unsetenv(PLAN_TIMING_REQUEST);
	if (patterns.count == 0)
		return false;
	timed_names_start(&files);
	add_program(*command);

	const bool is_script = files.modules.count == 1;

	/* As in "taskset -c 0 ./app", the program that is meant may be an argument. */
	for (size_t i = 1, searched = 0; command[i]; i++) {
		/* A search reads every symbol, and a command may have thousands of words. */
		if (files.modules.count > searched && has_all_names())
			break;
		searched = files.modules.count;
		add_program(command[i]);
	}
	EACH(pattern, patterns)
		choose_fit(pattern);

	const uint64_t version = examine_from(1);
	const bool is_open = is_script || may_load_more();

	if (files.modules.count > 1)
		say_unmatched("the program or its libraries",
			      is_open ? ", unless it is loaded later" : "");
	if (!version && !is_open)
		fail("there is nothing to time, so %s was not started", *command);

	char *request = timed_names_make_request(&patterns, version);

	setenv(PLAN_TIMING_REQUEST, request, 1);
	free(request);
	run_offer_planner("--latency");
	close_files();
	EACH(pattern, patterns)
		is_settled[pattern - patterns.items] |= !is_open;
	return true;
}

void run_conclude_timing(const struct profile *run)
{
	const uint32_t first = (uint32_t)files.modules.count;
	bool has_all_files = true;

	EACH(module, run->modules) {
		const uint32_t added =
			module->is_jit ? NONE : add_file(module->path, module->is_executable);

		has_all_files &= added == NONE || profile_open_module(&files, added)->binary.code;
	}
	examine_from(first);
	if (has_all_files && files.modules.count > 1)
		say_unmatched("the whole run", "");
}
