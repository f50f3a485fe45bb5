/* The report as text, in full: the flat profile or its spread. */
#include "tool/report/report.h"

#include <math.h>
#include <string.h>

#include "tool/report/grid.h"
#include "tool/util/escape.h"

static size_t rows_shown(const struct report *report)
{
	return report->rows.count < report->limit ? report->rows.count : report->limit;
}

static void print_table(const struct report *report, struct grid *grid)
{
	grid_print(grid);
	if (rows_shown(report) < report->rows.count)
		printf("... and %zu more; --all shows them\n",
		       report->rows.count - rows_shown(report));
}

static void put_row(struct grid *grid, const struct report *report, const struct row *row)
{
	const struct figures *figures = &row->figures;
	bool has_totals = report_has_totals(report);
	enum exactness exactness =
		report->by_line ? CALLS_EXACT : exactness_of(&report->profile, row->function);
	uint64_t calls = exactness == CALLS_EXACT ? figures->calls : 0;
	char *place = row->file ? format_string("%s:%d in ", basename(row->file), row->line) : NULL;

	grid_put(grid, cell_seconds(report, figures->self));
	grid_put(grid, cell_share(report, figures->self));
	grid_put(grid, figures->self.waiting > 0
			       ? interval_value_text(figures->self.waiting,
						     report_error(report, figures->self), false)
			       : NULL);
	cells_put_kernel_time(grid, report, figures->self);
	grid_put(grid, has_totals ? cell_seconds(report, figures->total) : NULL);
	grid_put(grid, has_totals ? cell_share(report, figures->total) : NULL);
	grid_put(grid, cell_calls(figures->calls, exactness));
	grid_put(grid, report->by_line ? NULL : cell_per_call(report, figures->self, calls));
	grid_put(grid, has_totals ? cell_per_call(report, figures->total, calls) : NULL);
	grid_put(grid, cell_name(report, place ? place : "", row->function));
	free(place);
}

static void print_flat(const struct report *report)
{
	struct grid grid = { 0 };

	grid_add_column(&grid, "self s", COLUMN_NUMBER);
	grid_add_column(&grid, "", COLUMN_NUMBER);
	grid_add_column(&grid, "waiting", COLUMN_NUMBER);
	cells_add_kernel_columns(&grid);
	grid_add_column(&grid, "total s", COLUMN_NUMBER);
	grid_add_column(&grid, "", COLUMN_NUMBER);
	grid_add_column(&grid, report->by_line ? "calls made" : "calls", COLUMN_NUMBER);
	grid_add_column(&grid, "self/call",
			report_has_totals(report) ? COLUMN_OPTIONAL : COLUMN_NUMBER);
	grid_add_column(&grid, "total/call",
			report->sort_key == SORT_PER_CALL ? COLUMN_NUMBER : COLUMN_OPTIONAL);
	grid_add_column(&grid, report->by_line ? "line" : "function", COLUMN_NAME);
	for (size_t i = 0; i < rows_shown(report); i++)
		put_row(&grid, report, &report->rows.items[i]);
	putchar('\n');
	print_table(report, &grid);
}

/* TIME shared among COUNT. */
static char *spread_cell(const struct report *report, struct time time, size_t count)
{
	double value = time.all / (double)count;

	if (report_measure(report) == MEASURE_CALLS)
		return format_string("%.*f", value == floor(value) ? 0 : 1, value);
	return interval_text(value, report_error(report, time) / (double)count);
}

static void print_spread(const struct report *report)
{
	static const char *const titles[] = { [MEASURE_SELF] = "Self time, in seconds,",
					      [MEASURE_TOTAL] = "Total time, in seconds,",
					      [MEASURE_CALLS] = "Calls" };
	const struct groups *groups = &report->groups;
	size_t count = groups->first_threads.count;
	struct grid grid = { 0 };

	grid_add_column(&grid, "minimum", COLUMN_NUMBER);
	grid_add_column(&grid, "mean", COLUMN_NUMBER);
	grid_add_column(&grid, "maximum", COLUMN_NUMBER);
	grid_add_column(&grid, "max/mean", COLUMN_NUMBER);
	grid_add_column(&grid, "maximum in", COLUMN_NAME);
	grid_add_column(&grid, "function", COLUMN_NAME);
	for (size_t i = 0; i < rows_shown(report); i++) {
		uint32_t function = report->rows.items[i].function;
		const struct range *range = &report->spreads[function].of[report_measure(report)];

		grid_put(&grid, spread_cell(report, range->least, 1));
		grid_put(&grid, spread_cell(report, range->sum, count));
		grid_put(&grid, spread_cell(report, range->most, 1));
		grid_put(&grid, spread_is_uneven(range, count)
					? format_string("%.1fx", range->most.all * (double)count /
									 range->sum.all)
					: NULL);
		grid_put(&grid, range->groups_with_any ? groups_label(groups, &report->profile,
								      range->group_with_most)
						       : NULL);
		grid_put(&grid, cell_name(report, "", function));
	}
	putchar('\n');
	grid_print_paragraph(
		"%s by %s (%zu of them%s); max/mean is given where it is beyond noise.",
		titles[report_measure(report)], grouping_words[groups->grouping], count,
		groups->unranked ? ", without the processes that have no rank" : "");
	print_table(report, &grid);
}

void report_print_text(struct report *report)
{
	print_heading(heading_title(report));
	grid_print_paragraphs(heading_sentences(report));
	if (report->rows.count == 0)
		return;
	if (report->spreads) {
		print_spread(report);
		return;
	}

	/* A gmon.out's graph has no times, so the flat rows have to give them. */
	if (!report->is_by_function || !report_has_totals(report))
		print_flat(report);
	if (report->by_line)
		return;

	string_list notes = notes_on_rows(report, report->rows.items, rows_shown(report));

	if (notes.count > 0)
		putchar('\n');
	grid_print_paragraphs(notes);
	report_print_graph(report);
}
