/* What the report says of its top rows: that they are inlined code, or have no names. */
#include "tool/report/report.h"

#include <glob.h>

#include "tool/model/selection.h"
#include "tool/report/fit.h"
#include "tool/util/file.h"
#include "tool/util/text.h"

/* So many rows are looked at, if they have this share of the time. */
enum { TOP_ROWS = 3, TOP_ROWS_FOR_NAMES = 5 };
#define LEAST_TOP_SHARE 0.05

enum { ROOM_FOR_A_NAME = 40 };

/* Nearly all of glibc's functions wrap an inlined one, which tells the user nothing. */
#define C_LIBRARY "libc.so*,libm.so*,libpthread*,ld-linux*"

static void add_inlined(string_list *notes, struct report *report, const struct row *row)
{
	if (row->figures.self.all <= LEAST_TOP_SHARE * report_whole(report) || row->is_wait ||
	    selection_takes(C_LIBRARY, row->module->name, 0))
		return;

	struct inlined_share inlined = naming_inlined_share(&report->profile, row->function);

	if (inlined.share <= 0.5)
		return;

	int room = report->is_screen ? ROOM_FOR_A_NAME : INT16_MAX;
	char *host = fit_name(row->display, room), *largest = fit_name(inlined.largest, room);

	PUSH(*notes, format_string("%s is mostly inlined code (%.0f%% of its self time), chiefly "
				   "%s; --inline shows it.",
				   host, 100 * inlined.share, largest));
	free(host);
	free(largest);
}

static bool file_has(const char *path, const char *text)
{
	size_t size;
	uint64_t modified;
	char *bytes = file_read_regular(path, &size, &modified);
	bool has = bytes && strstr(bytes, text);

	free(bytes);
	return has;
}

/* The Debian package that installed PATH, allocated; or NULL.  It may list /usr/lib as /lib. */
static char *package_of(const char *path)
{
	const char *rest = path + (text_starts(path, "/usr/") ? strlen("/usr") : 0);
	char *line = format_string("\n%s\n", rest), *in_usr = format_string("\n/usr%s\n", rest);
	char *package = NULL;
	glob_t lists = { 0 };

	glob("/var/lib/dpkg/info/*.list", GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; i < lists.gl_pathc && !package; i++) {
		const char *name = basename(lists.gl_pathv[i]);

		if (file_has(lists.gl_pathv[i], in_usr) || file_has(lists.gl_pathv[i], line))
			package = copy_string(
				name, lesser(strcspn(name, ":"), strlen(name) - strlen(".list")));
	}
	globfree(&lists);
	free(line);
	free(in_usr);
	return package;
}

/* Allocated.  glibc and Python still have packages that are named by hand. */
static char *debug_package_of(const char *path)
{
	char *package = package_of(path), *name;
	const char *python = package ? strstr(package, "python3.") : NULL;

	if (!package)
		return format_string("its debug package");
	if (python)
		name = format_string("%.*s-dbg", (int)strcspn(python, "-"), python);
	else
		name = format_string("%s-dbg%s", package, strcmp(package, "libc6") ? "sym" : "");
	free(package);
	return name;
}

static const char *debuginfod_server(void)
{
	return file_has("/etc/os-release", "\nID=debian\n")   ? "debian.net"
	       : file_has("/etc/os-release", "\nID=ubuntu\n") ? "ubuntu.com"
							      : "elfutils.org";
}

static char *how_to_name(const struct module *module)
{
	if (!selection_takes("/usr/*,/lib*,/bin/*,/sbin/*", module->path, 0) ||
	    text_starts(module->path, "/usr/local/"))
		return format_string("%s is stripped; for names, profile an unstripped build, or "
				     "give its debug file with --debug-dir or debuginfod.",
				     module->name);

	char *package = debug_package_of(module->path);
	char *advice = format_string("%s is stripped; for names, install %s, or set "
				     "DEBUGINFOD_URLS=https://debuginfod.%s, and report again.",
				     module->name, package, debuginfod_server());

	free(package);
	return advice;
}

/* A file that could not be read has a warning of its own. */
static bool is_stripped(const struct profile *profile, const struct row *row)
{
	EACH(warning, profile->name_warnings)
		if (strcmp(warning->kind, "no-names") == 0 &&
		    strstr(warning->message, row->module->path))
			return false;
	return !AT(profile->functions, row->function)->symbol && !row->module->is_jit &&
	       strchr(row->module->path, '/');
}

char *notes_on_name(const struct profile *profile, uint32_t function)
{
	struct row row = { .function = function, .module = module_of(profile, function) };

	return is_stripped(profile, &row) ? how_to_name(row.module) : NULL;
}

string_list notes_on_rows(struct report *report, const struct row *rows, size_t count)
{
	string_list notes = { 0 };

	for (size_t i = 0; i < count && i < TOP_ROWS_FOR_NAMES && notes.count == 0; i++)
		if (is_stripped(&report->profile, &rows[i]))
			PUSH(notes, how_to_name(rows[i].module));
	for (size_t i = 0; i < count && i < TOP_ROWS && !report->profile.options.with_inlines; i++)
		add_inlined(&notes, report, &rows[i]);
	return notes;
}
