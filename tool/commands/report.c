/* gmon report: its options, and loading what it shows. */
#include "tool/report/report.h"

#include <string.h>

#include "tool/commands/commands.h"
#include "tool/load/load.h"
#include "tool/model/match.h"

enum { USUAL_LIMIT = 40 };

static const char *const sort_words[] = {
	[SORT_SELF] = "self",	      [SORT_TOTAL] = "total", [SORT_CALLS] = "calls",
	[SORT_PER_CALL] = "per-call", [SORT_NAME] = "name",   NULL
};

struct choices {
	struct selection selection;
	struct load_options options;
	const char *module, *function, *limit, *all, *lines, *arcs, *json, *sort, *by, *idle,
		*elapsed;
};

/* Choose between the first screen and the full text, and set the limit of rows. */
static void choose_form(struct report *report, const struct choices *choices)
{
	size_t limit =
		(size_t)command_number(&report_command, "limit", choices->limit, USUAL_LIMIT);

	report->limit = choices->all || limit == 0 ? SIZE_MAX : limit;
	report->is_screen = report->limit != SIZE_MAX && report->sort_key != SORT_NAME &&
			    !choices->json && !choices->function && !choices->lines && !choices->by;
	if (report->is_screen && !choices->limit)
		report->limit = 0;
	/* The full tables have no elapsed times, so the screen's is made as long as is asked. */
	report->is_screen |= choices->elapsed && !choices->json;
}

static enum idle_treatment idle_treatment(const struct report *report,
					  const struct choices *choices)
{
	if (choices->idle)
		return IDLE_RANKED;
	return choices->json	   ? IDLE_FOUND
	       : report->is_screen ? IDLE_AND_JOINS_DROPPED
				   : IDLE_DROPPED;
}

/* The JSON's figures are of every thread, so idle ones are left out only of the order. */
static void discount_idle(struct report *report)
{
	const struct profile *profile = &report->profile;
	double *idle = allocate(profile->functions.count, sizeof *idle);

	EACH(sample, profile->samples)
		if (report->idle.threads[sample->thread])
			idle[profile->frames.items[sample->frame].at.function] += sample->seconds;
	EACH(row, report->rows)
		row->weight -= idle[row->function];
	free(idle);
}

static void make_rows(struct report *report, const struct choices *choices)
{
	struct profile *profile = &report->profile;

	report->rows = report->by_line
			       ? table_by_line(profile, choices->module)
			       : table_by_function(profile, &report->summary, choices->module);
	if (choices->function) {
		bool *is_taken = match_functions(profile, choices->function);

		KEEP(row, report->rows, is_taken[row->function]);
		free(is_taken);
		if (report->rows.count == 0)
			match_fail(profile, choices->function, choices->options.with_inlines);
	}
	table_weigh(&report->rows, report->sort_key);
	if (report->is_by_elapsed && report->sort_key <= SORT_TOTAL) {
		EACH(row, report->rows) {
			const struct figures *figures = &report->elapsed.functions[row->function];

			row->weight =
				(report->sort_key == SORT_SELF ? figures->self : figures->total)
					.all;
		}
	} else if (report->spreads) {
		EACH(row, report->rows)
			row->weight =
				report->spreads[row->function].of[report_measure(report)].most.all;
	} else if (report->idle.count > 0 && report->sort_key == SORT_SELF && !report->by_line) {
		discount_idle(report);
	}
	table_sort(&report->rows, report->sort_key);
}

static void check_sort_key(struct report *report)
{
	const struct profile *profile = &report->profile;

	if ((report->sort_key != SORT_CALLS && report->sort_key != SORT_PER_CALL) ||
	    report->summary.calls > 0)
		return;
	say("--sort %s needs call counts, and %s; the order is by self time",
	    sort_words[report->sort_key],
	    profile->processes.count > 0 &&
			    profile_first_process(profile)->numbers[PROCESS_ATTACHED]
		    ? "gmon attach records none"
		    : "there are none here");
	report->sort_key = SORT_SELF;
}

static void prepare(struct report *report, char *const *operands, const struct choices *choices)
{
	struct profile *profile = &report->profile;
	struct load_options options = choices->options;
	enum grouping grouping =
		choices->by ? command_choice(&report_command, "by", choices->by, grouping_words)
			    : 0;

	*report = (struct report){ .modules = choices->module,
				   .sort_key = command_choice(&report_command, "sort",
							      choices->sort, sort_words),
				   .by_line = choices->lines,
				   .is_by_elapsed = choices->elapsed,
				   .is_by_thread = choices->selection.thread,
				   .with_arcs = choices->arcs,
				   .is_by_function = choices->function };
	if (choices->by && choices->lines)
		command_misused(&report_command, "--by is for functions, so it takes no --lines");
	if (report->sort_key == SORT_PER_CALL && (choices->by || choices->lines))
		command_misused(&report_command, "--%s has no time per call to sort by",
				choices->by ? "by" : "lines");
	if (choices->elapsed &&
	    (choices->by || choices->lines || report->sort_key == SORT_PER_CALL))
		command_misused(
			&report_command,
			"--elapsed ranks whole functions over all threads, so it takes no %s",
			choices->by	 ? "--by"
			: choices->lines ? "--lines"
					 : "--sort per-call");
	choose_form(report, choices);
	options.time_detail = choices->elapsed ? KEEP_SLICES : KEEP_TOTALS;
	options.keeps_few_slices = report->is_screen;
	options.needs_no_callers = report->is_screen;
	options.keeps_quiet = report->is_screen;
	load_profile(profile, operands, choices->selection, options);
	if (choices->by && profile->is_plain)
		fail("a gmon.out has no ranks, threads or processes; use 'gmon run'");
	summary_resolve(profile);
	report_sum(report, idle_treatment(report, choices));
	check_sort_key(report);
	if (choices->by) {
		report->groups = groups_make(profile, grouping, report->idle.threads);
		report->spreads = spread_measure(profile, &report->summary, &report->groups);
	}
	make_rows(report, choices);
	quality_add_warnings(report);
}

static int run(int count, char **arguments)
{
	static struct report report;
	struct choices choices = { .sort = "self" };
	const struct flag flags[] = {
		SELECTION_FLAGS(choices.selection),
		RANGE_FLAGS(choices.selection.range),
		{ "module", 'm', "NAME", "only functions in these modules", &choices.module },
		{ "function", 'f', "NAME", "show these functions' callers and callees",
		  &choices.function },
		{ "lines", 'l', NULL, "by source line (needs -g)", &choices.lines },
		{ "sort", 0, "self|total|calls|per-call|name", "the order of the rows",
		  &choices.sort },
		{ "by", 0, GROUPING_CHOICES, "minimum, mean and maximum over these", &choices.by },
		{ "elapsed", 0, NULL, "rank by share of elapsed time, and show what is serial",
		  &choices.elapsed },
		{ "idle", 0, NULL, "rank idle threads and joins too (wall clock)", &choices.idle },
		{ "limit", 'n', "N", "show N rows, however few their samples", &choices.limit },
		{ "all", 'a', NULL, "show every row, caller, callee and warning", &choices.all },
		{ "json", 0, NULL, "print JSON, with every row", &choices.json },
		{ "arcs", 0, NULL, "add who calls whom to the JSON", &choices.arcs },
		NAMING_FLAGS(choices.options),
		DEBUG_DIRECTORY_FLAG,
		{ 0 },
	};
	char **operands = command_parse(&report_command, flags, count, arguments, false);

	prepare(&report, operands, &choices);
	if (report.is_screen) {
		report_print_screen(&report);
		return STATUS_OK;
	}
	if (choices.json)
		report_print_json(&report);
	else
		report_print_text(&report);
	fflush(stdout);
	warnings_say(&report.warnings);
	return STATUS_OK;
}

const struct command report_command = {
	"report",
	"[OPTION...] [DIR|FILE...] | PROGRAM GMON.OUT...",
	"Show where the time went, and who called whom",
	"  gmon report\n"
	"  gmon report --thread 'worker*' --module libz\n"
	"  gmon report --function deflate\n"
	"  gmon report --inline --sort total\n"
	"  gmon report --elapsed\n"
	"  gmon report --by rank\n"
	"  gmon report ./app gmon.out\n",
	run,
};
