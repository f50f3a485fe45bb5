/* gmon diff: its options. */
#include "tool/commands/diff.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "tool/commands/commands.h"
#include "tool/load/load.h"
#include "tool/page/page.h"

enum { USUAL_LIMIT = 40, STATUS_OVER_LIMIT = 3, STATUS_UNDECIDED = 4 };

#define SPACES " \t\r\n"

static struct comparison comparison;
static const char *typed_limits, *statuses, *rows, *all, *sort = "change", *markdown, *json, *html;
static enum diff_order order;

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

/* Read one "calls=2%" at TEXT, and return what follows it; or NULL if that is not what is there. */
static const char *parse_limit(const char *text, struct limits *limits)
{
	size_t length = strcspn(text, "=" SPACES);
	double *limit = is_word(text, length, "calls")	? &limits->calls
			: is_word(text, length, "time") ? &limits->time
			: is_word(text, length, "p99")	? &limits->p99
							: NULL;
	const char *sign = text + length + strspn(text + length, SPACES);
	char *end;

	if (!limit || *limit >= 0 || *sign != '=')
		return NULL;
	*limit = strtod(sign + 1, &end) / 100;
	if (end == sign + 1 || !isfinite(*limit) || *limit < 0)
		return NULL;
	end += strspn(end, SPACES);

	/* Without the sign, 0.1 could be a share or a percentage. */
	return *end == '%' ? end + 1 : *limit == 0 ? end : NULL;
}

static struct limits parse_limits(const struct command *command, const char *typed)
{
	struct limits limits = { -1, -1, -1 };

	for (const char *rest = typed; rest;) {
		rest = parse_limit(rest + strspn(rest, SPACES), &limits);
		if (!rest)
			command_misused(
				command,
				"--fail-over takes calls=N%%, time=N%%, p99=N%% or several, as in "
				"calls=2%%,time=10%%, not '%s'",
				typed);
		rest += strspn(rest, "," SPACES);
		rest = *rest ? rest : NULL;
	}
	return limits;
}

static void parse_statuses(const struct command *command, const char *list)
{
	for (const char *rest = list; rest && *(rest += strspn(rest, "," SPACES));) {
		char *end;
		unsigned long status = strtoul(rest, &end, 10);

		if (end == rest || status >= COUNT_OF(comparison.allowed_statuses))
			command_misused(
				command,
				"--allow-status takes numbers from 0 to 255, as in 1,143, not '%s'",
				list);
		comparison.allowed_statuses[status] = true;
		rest = end;
	}
}

const struct flag diff_flags[] = {
	{ "fail-over", 0, "LIMITS", "exit with 3 past these, as in calls=2%,time=10%",
	  &typed_limits },
	{ "allow-status", 0, "N,...", "take runs that ended so; for a signal, add 128", &statuses },
	SELECTION_FLAGS(comparison.selection),
	RANGE_FLAGS(comparison.selection.range),
	{ "module", 'm', "NAME", "only functions in these modules", &comparison.modules },
	{ "function", 'f', "NAME", "only these functions", &comparison.functions },
	{ "sort", 0, "change|self|total|calls|name", "the order of the rows", &sort },
	{ "limit", 'n', "N", "show N rows (default 40)", &rows },
	{ "all", 'a', NULL, "show every function, changed or not", &all },
	{ "markdown", 0, NULL, "print Markdown, for a pull request", &markdown },
	{ "html", 0, NULL, "print a page for a browser", &html },
	{ "json", 0, NULL, "print JSON, with every function", &json },
	NAMING_FLAGS(comparison.options),
	DEBUG_DIRECTORY_FLAG,
	{ 0 },
};

struct comparison *diff_from_flags(const struct command *command)
{
	static const char *const orders[] = {
		[ORDER_CHANGE] = "change", [ORDER_SELF] = "self", [ORDER_TOTAL] = "total",
		[ORDER_CALLS] = "calls",   [ORDER_NAME] = "name", NULL
	};
	size_t row_limit = (size_t)command_number(command, "limit", rows, USUAL_LIMIT);

	order = command_choice(command, "sort", sort, orders);
	if (!!markdown + !!html + !!json > 1)
		command_misused(command, "give only one of --markdown, --html and --json");
	comparison.limits = parse_limits(command, typed_limits);
	parse_statuses(command, statuses);
	comparison.chance_share = 1;
	comparison.row_limit = all || row_limit == 0 ? SIZE_MAX : row_limit;
	comparison.shows_unchanged = all || comparison.functions;
	return &comparison;
}

int diff_show(void)
{
	static const int exit_statuses[] = { [GATE_PASSED] = STATUS_OK,
					     [GATE_FAILED] = STATUS_OVER_LIMIT,
					     [GATE_UNDECIDED] = STATUS_UNDECIDED,
					     [GATE_NOT_JUDGED] = STATUS_FAILED };

	diff_load(&comparison);
	diff_judge(&comparison);
	diff_sort(&comparison, order);
	if (json)
		diff_print_json(&comparison);
	else if (html)
		page_write_comparison(stdout, &comparison);
	else
		diff_print_text(&comparison, markdown);
	fflush(stdout);
	warnings_say(&comparison.warnings);

	/* As with any error, the cause must be seen wherever the output goes. */
	if (comparison.gate.outcome == GATE_NOT_JUDGED && (json || html || !isatty(STDOUT_FILENO)))
		say("%s", *AT(*diff_unjudged(&comparison), 0));
	return exit_statuses[comparison.gate.outcome];
}

static int run(int count, char **arguments)
{
	char **operands = command_parse(&diff_command, diff_flags, count, arguments, false);

	diff_add_runs(diff_from_flags(&diff_command), &diff_command, operands);
	return diff_show();
}

const struct command diff_command = {
	"diff",
	"[OPTION...] [BEFORE [AFTER]] | BEFORE... vs AFTER...",
	"Show what changed between runs: more calls, or slower calls",
	"  gmon diff                        (the last two runs)\n"
	"  gmon diff old.* vs new.*\n"
	"  gmon diff --html old new > diff.html\n"
	"  gmon diff --fail-over calls=2%,time=10% --markdown base/ head/\n",
	run,
};
