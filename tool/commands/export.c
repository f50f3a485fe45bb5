/* gmon export: chooses the format and the file. */
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/export/export.h"
#include "tool/export/firefox_meta.h"
#include "tool/figures/explain.h"
#include "tool/load/load.h"
#include "tool/model/naming.h"
#include "tool/page/page.h"
#include "tool/util/output.h"

enum format { FOLDED, PPROF, CALLGRIND, HTML, TRACE, FIREFOX };

static int run(int count, char **arguments)
{
	static const char *const names[] = { "folded", "pprof",	  "callgrind", "html",
					     "trace",  "firefox", NULL };
	static exporter *const exporters[] = { [FOLDED] = export_folded,
					       [PPROF] = export_pprof,
					       [CALLGRIND] = export_callgrind,
					       [TRACE] = export_trace,
					       [FIREFOX] = export_firefox };
	struct selection selection = { 0 };
	struct load_options options = { 0 };
	const char *name = NULL, *path = NULL, *no_source = NULL;
	const struct flag flags[] = {
		{ "format", 'f', "FORMAT", "folded, pprof, callgrind, html, trace or firefox",
		  &name },
		{ "output", 'o', "FILE", "write here, not to standard output", &path },
		{ "no-source", 0, NULL, "leave the text of source lines out of the page",
		  &no_source },
		SELECTION_FLAGS(selection),
		RANGE_FLAGS(selection.range),
		NAMING_FLAGS(options),
		DEBUG_DIRECTORY_FLAG,
		SOURCE_DIRECTORY_FLAG,
		{ 0 },
	};
	char **operands = command_parse(&export_command, flags, count, arguments, false);
	enum format format = (enum format)command_choice(&export_command, "format", name, names);
	struct page_options page = { selection, no_source, options.with_inlines };
	struct profile profile;

	source_check_directory();
	if (format == PPROF && !path && isatty(STDOUT_FILENO))
		command_misused(&export_command, "pprof is a binary format; give -o FILE");
	/* These have inlined functions within each location, and not as frames. */
	if (format == PPROF || format == HTML)
		options.with_inlines = NULL;
	if (format == HTML || format == TRACE || format == FIREFOX)
		options.time_detail = KEEP_EVENTS;
	load_profile(&profile, operands, selection, options);

	struct summary summary = format == HTML ? (struct summary){ 0 } : summary_make(&profile);
	struct output output = output_open(path);

	if (format == PPROF || format == CALLGRIND || format == FIREFOX)
		naming_move_paths(&profile);
	if (format == HTML)
		page_write_profile(output.stream, &profile, page);
	else
		exporters[format](output.stream, &profile, &summary);
	output_close(&output);
	if (format == FIREFOX && export_lacks_times(&profile))
		say(EXPORT_WITHOUT_TIMES);
	if (format == TRACE && profile.is_plain)
		say("a gmon.out has no times, so the trace is empty; record with 'gmon run'");
	explain_losses(&profile);
	summary_free(&summary);
	profile_free(&profile);
	return STATUS_OK;
}

const struct command export_command = {
	"export",
	"--format FORMAT [OPTION...] [DIR|FILE...]",
	"Convert a profile for a browser or another tool",
	"  gmon export --format html -o profile.html\n"
	"  gmon export --format pprof -o profile.pb.gz && pprof -top profile.pb.gz\n"
	"  gmon export --format callgrind -o callgrind.out && callgrind_annotate callgrind.out\n"
	"  gmon export --format folded | flamegraph.pl > flames.svg\n"
	"  gmon export --format trace -o trace.json      # for Perfetto\n"
	"  gmon export --format firefox -o profile.json  # for profiler.firefox.com\n",
	run,
};
