/* gmon report: its options, and loading what it shows. */
#include "tool/report/report.h"
#include "tool/commands/commands.h"
#include "tool/model/explain.h"
#include "tool/model/load.h"

enum { USUAL_LIMIT = 40 };

struct choices {
	struct selection selection;
	const char *module, *function, *limit, *all, *lines, *arcs, *diff, *json;
};

static struct balance balance_of(const struct profile *profile)
{
	struct balance balance = { 0 };

	EACH(process, profile->processes) {
		if (!process->is_selected)
			continue;
		balance.cpu += seconds_of(process->numbers[PROCESS_CPU_NS]);
		balance.sampled += seconds_of(process->numbers[PROCESS_SAMPLED_NS]);
		balance.profiler += seconds_of(process->numbers[PROCESS_PROFILER_NS]);
		balance.paused += seconds_of(process->numbers[PROCESS_PAUSED_NS]);
	}
	balance.unexplained = balance.cpu - balance.sampled - balance.profiler - balance.paused;
	return balance;
}

static void prepare(struct report *report, char *const *operands, const struct choices *choices)
{
	size_t limit =
		(size_t)command_number(&report_command, "limit", choices->limit, USUAL_LIMIT);

	*report = (struct report){ .limit = choices->all || limit == 0 ? SIZE_MAX : limit,
				   .by_line = choices->lines,
				   .is_by_thread = choices->selection.thread,
				   .with_arcs = choices->arcs,
				   .is_by_function = choices->function };
	load_profile(&report->profile, operands, choices->selection);
	report->summary = summary_make(&report->profile);
	report->rows = report->by_line ? table_by_line(&report->profile, choices->module)
				       : table_by_function(&report->profile, &report->summary,
							   choices->module);
	if (choices->function)
		table_keep_functions(&report->rows, choices->function);
	report->balance = balance_of(&report->profile);
}

static void require_function(const struct choices *choices, size_t rows)
{
	if (choices->function && rows == 0)
		fail("no function in the profile matches '%s'", choices->function);
}

static void compare(char **operands, const struct choices *choices)
{
	static struct report before, after;
	char *program = operands[0] && input_is_elf(operands[0]) ? *operands++ : NULL;
	char *first = operands[0] ? operands[0] : USUAL_DIRECTORY ".old";
	char *second = operands[0] && operands[1] ? operands[1] : USUAL_DIRECTORY;

	if (operands[0] && operands[1] && operands[2])
		command_misused(&report_command, "--diff compares two runs, and was given more");
	if (choices->lines)
		command_misused(&report_command,
				"--diff compares functions, so it takes no --lines");
	prepare(&before, (char *[]){ first, program, NULL }, choices);
	prepare(&after, (char *[]){ second, program, NULL }, choices);
	require_function(choices, before.rows.count + after.rows.count);
	report_print_difference(&before, &after, choices->json);
	explain_losses(&before.profile);
	explain_losses(&after.profile);
}

static int run(int count, char **arguments)
{
	static struct report report;
	struct choices choices = { 0 };
	const struct flag flags[] = {
		SELECTION_FLAGS(choices.selection),
		{ "module", 'm', "NAME", "only functions in these modules", &choices.module },
		{ "function", 'f', "NAME", "show these functions' callers and callees",
		  &choices.function },
		{ "lines", 'l', NULL, "by source line (needs -g)", &choices.lines },
		{ "limit", 'n', "N", "show N rows (default 40)", &choices.limit },
		{ "all", 'a', NULL, "show every row, caller and callee", &choices.all },
		{ "diff", 0, NULL, "compare two runs (default: the last two)", &choices.diff },
		{ "json", 0, NULL, "print JSON, with every row", &choices.json },
		{ "arcs", 0, NULL, "add who calls whom to the JSON", &choices.arcs },
		DEBUG_DIRECTORY_FLAG,
		{ 0 },
	};
	char **operands = command_parse(&report_command, flags, count, arguments, false);

	if (choices.diff) {
		compare(operands, &choices);
		return STATUS_OK;
	}
	prepare(&report, operands, &choices);
	require_function(&choices, report.rows.count);
	if (choices.json)
		report_print_json(&report);
	else
		report_print_text(&report);
	explain_profile(&report.profile);
	return STATUS_OK;
}

const struct command report_command = {
	"report",
	"[OPTION...] [DIR|FILE...] | PROGRAM GMON.OUT...",
	"Show where the time went, and who called whom",
	"  gmon report\n"
	"  gmon report --thread 'worker*' --module libz\n"
	"  gmon report --function deflate\n"
	"  gmon report --diff gmon.data.old gmon.data\n"
	"  gmon report ./app gmon.out\n",
	run,
};
