/* A comparison as text, or as Markdown for a pull request. */
#include <string.h>

#include "tool/diff/kernel_change.h"
#include "tool/diff/words.h"
#include "tool/report/grid.h"
#include "tool/util/escape.h"

enum { MOST_FAILURES_SHOWN = 10 };

/* Frees TEXT.  A line of Markdown is an item of a list, so that lines do not run together. */
static void print_line(struct printer printer, char *text)
{
	if (printer.as_markdown)
		printf("- %s\n", text);
	else
		grid_print_paragraph("%s", text);
	free(text);
}

static void print_lines(struct printer printer, string_list lines)
{
	EACH(line, lines)
		print_line(printer, *line);
	free(lines.items);
}

static char *name_text(const struct change *change)
{
	const struct module *module = change->module;
	bool needs_module = !module->is_executable && module->name[0] != '[' &&
			    !strstr(change->display, module->name);

	return format_string("%s%s%s%s%s%s", change->display, needs_module ? " (" : "",
			     needs_module ? module->name : "", needs_module ? ")" : "",
			     change->has_inlined_part ? " [inlined]" : "",
			     change->is_unreliable ? " [unreliable]" : "");
}

static void put_row(struct grid *grid, struct printer printer, const struct change *change)
{
	bool is_split = diff_is_split(change);

	grid_put(grid, diff_time_cell(change, BEFORE));
	grid_put(grid, diff_time_cell(change, AFTER));
	grid_put(grid, printer.comparison->has_totals && change->has_self_changed
			       ? diff_change_text(change->self_change)
			       : NULL);
	grid_put(grid, kernel_change_text(printer.comparison, change, PART_KERNEL));
	grid_put(grid, kernel_change_text(printer.comparison, change, PART_FAULTS));
	grid_put(grid, diff_calls_text(printer, change));
	grid_put(grid, is_split ? diff_change_text(change->from_calls) : NULL);
	grid_put(grid, is_split ? diff_change_text(change->from_cost) : NULL);
	grid_put(grid, format_string("%s", diff_verdict_text(change)));
	grid_put(grid, name_text(change));
}

static bool is_shown(const struct comparison *comparison, const struct change *change)
{
	return comparison->shows_unchanged ||
	       (!change->is_root && (change->verdict != SAME || change->has_self_changed));
}

static void print_table(struct printer printer)
{
	const struct comparison *comparison = printer.comparison;
	struct grid grid = { 0 };
	size_t wanted = 0, same = 0;

	EACH(change, comparison->changes) {
		wanted += is_shown(comparison, change);
		same += !is_shown(comparison, change) && change->verdict == SAME;
	}
	putchar('\n');
	if (wanted == 0) {
		printf("No function changed beyond noise; --all shows all %zu.\n",
		       comparison->changes.count);
		return;
	}
	grid_add_column(&grid, comparison->has_totals ? "total s was" : "self s was",
			COLUMN_NUMBER);
	grid_add_column(&grid, "is now", COLUMN_NUMBER);
	grid_add_column(&grid, "in self", COLUMN_OPTIONAL);
	grid_add_column(&grid, "in kernel", COLUMN_NUMBER);
	grid_add_column(&grid, "in faults", COLUMN_NUMBER);
	grid_add_column(&grid, "calls", COLUMN_NUMBER);
	grid_add_column(&grid, "from calls", COLUMN_NUMBER);
	grid_add_column(&grid, "from cost", COLUMN_NUMBER);
	grid_add_column(&grid, "verdict", COLUMN_WORDS);
	grid_add_column(&grid, "function", COLUMN_NAME);
	EACH(change, comparison->changes)
		if (is_shown(comparison, change) &&
		    grid.cells.count / grid.columns.count < comparison->row_limit)
			put_row(&grid, printer, change);
	if (printer.as_markdown)
		grid_print_markdown(&grid);
	else
		grid_print(&grid);

	/* Markdown would take the next line for another row. */
	const char *gap = printer.as_markdown ? "\n" : "";

	if (wanted > comparison->row_limit)
		printf("%s... and %zu more; --all shows them\n", gap,
		       wanted - comparison->row_limit);
	else if (same > 0)
		printf("%s%zu more did not change beyond noise; --all shows them.\n", gap, same);
}

static void print_gate(struct printer printer)
{
	struct gate gate = diff_gate(printer, MOST_FAILURES_SHOWN);

	printf(printer.as_markdown ? "\n**%s:**" : "\n%s:", gate.outcome);
	if (gate.reason) {
		putchar(' ');
		put_text(stdout, gate.reason);
	}
	puts(printer.as_markdown && !gate.reason ? "\n" : "");

	/* Each stays on one line, for whoever searches a job's log. */
	EACH(failure, gate.failures) {
		fputs(printer.as_markdown ? "- " : "", stdout);
		put_text(stdout, *failure);
		putchar('\n');
	}
	strings_free(&gate.failures);
	free(gate.reason);
}

/* A pull request gets standard output alone, so the warnings must be in it. */
static void print_warnings(struct printer printer)
{
	size_t count = 0;

	EACH(warning, printer.comparison->warnings) {
		if (++count > MOST_FAILURES_SHOWN)
			break;

		char *message = diff_quoted(printer, warning->message);

		print_line(printer, format_string("Warning: %s", message));
		free(message);
	}
}

void diff_print_text(const struct comparison *comparison, bool as_markdown)
{
	struct printer printer = { comparison, .as_markdown = as_markdown };

	print_lines(printer, diff_runs_sentences(printer));
	print_lines(printer, diff_whole_sentences(printer));
	if (as_markdown)
		print_warnings(printer);
	print_table(printer);
	if (diff_has_limits(comparison))
		print_gate(printer);
}
