/* The report as text: what was run, the flat profile or its spread, and remarks on the top rows. */
#include "tool/report/report.h"

#include <math.h>
#include <string.h>

#include "tool/model/naming.h"
#include "tool/model/selection.h"
#include "tool/report/grid.h"
#include "tool/util/escape.h"

/* Inlined code is remarked on in this many rows, if they have this share of the time. */
enum { TOP_ROWS = 3 };
#define LEAST_TOP_SHARE 0.05

/* Nearly all of glibc's functions wrap an inlined one, which tells the user nothing. */
#define C_LIBRARY "libc.so*,libm.so*,libpthread*,ld-linux*"

static void print_run(const struct report *report)
{
	const struct profile *profile = &report->profile;
	char *rate = quality_rate(report);
	const struct process *first = profile_first_process(profile);
	size_t processes = 0, threads = 0;

	EACH(process, profile->processes)
		processes += process->is_selected;
	EACH(thread, profile->threads)
		threads +=
			thread->is_selected && !thread->is_out_of_range ? thread_count(thread) : 0;
	print_heading(*first->command ? first->command : first->name);
	if (profile->range.words) {
		char *line = format_string("Only the part %s", profile->range.words);

		print_heading(line);
		free(line);
	}
	if (profile->is_plain)
		printf("A gmon.out has no call stacks, and so no total times; 'gmon run' records "
		       "them.\n"
		       "In libgmon's, _start stands for every caller outside the executable.\n");
	else
		printf("%zu process%s, %zu thread%s, sampled at %s; ± gives 95%% intervals\n",
		       processes, processes == 1 ? "" : "es", threads, threads == 1 ? "" : "s",
		       rate);
	free(rate);
}

static void print_quality(const struct report *report)
{
	struct remarks remarks = quality_remarks(report, "[unreliable]");
	string_list coverage = quality_coverage(report);

	if (!report->profile.is_plain)
		puts(remarks.balance);
	if (!report->profile.is_plain && remarks.unprofiled)
		puts(remarks.unprofiled);
	EACH(sentence, coverage)
		grid_print_paragraph("%s", *sentence);
	if (remarks.hook_cost)
		printf("Counting took %s a call, which is part of the profiler's time.\n",
		       remarks.hook_cost);
	if (remarks.misjudged)
		grid_print_paragraph("%s", remarks.misjudged);
	if (remarks.cut_stacks)
		puts(remarks.cut_stacks);
	strings_free(&coverage);
	free(remarks.balance);
	free(remarks.unprofiled);
	free(remarks.hook_cost);
	free(remarks.misjudged);
	free(remarks.cut_stacks);
}

static void print_waiting(const struct report *report)
{
	const struct summary *summary = &report->summary;

	if (report->profile.has_waiting) {
		char *seconds = interval_value_text(summary->time.waiting,
						    report_error(report, summary->time), false);

		printf("The times below include %s s of waiting.\n", seconds);
		free(seconds);
	}
	if (report->idle.count > 0)
		grid_print_paragraph("Left out: %zu idle thread%s, with %.1f s of waiting; --idle "
				     "includes them.",
				     report->idle.count, report->idle.count == 1 ? "" : "s",
				     report->idle.seconds);
	if (report->spinning.time.all > LEAST_MENTIONED_SHARE * summary->time.all) {
		char *seconds = cell_seconds(report, report->spinning.time);
		char *share = cell_share(report, report->spinning.time);

		grid_print_paragraph(
			"OpenMP or MPI spun for %s s (%s), waiting for others%s.", seconds, share,
			report->spreads ? "" : "; --by thread or --by rank shows for whom");
		free(seconds);
		free(share);
	}
}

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

static void print_inlined(struct report *report)
{
	const char *gap = "\n";

	for (size_t i = 0; i < rows_shown(report) && i < TOP_ROWS; i++) {
		const struct row *row = &report->rows.items[i];

		if (row->figures.self.all <= LEAST_TOP_SHARE * report->summary.time.all ||
		    selection_takes(C_LIBRARY, row->module->name, 0))
			continue;

		struct inlined_share inlined =
			naming_inlined_share(&report->profile, row->function);

		if (inlined.share <= 0.5)
			continue;
		fputs(gap, stdout);
		gap = "";
		grid_print_paragraph("%s is mostly inlined code (%.0f%% of its self time), chiefly "
				     "%s; --inline shows it.",
				     AT(report->profile.functions, row->function)->display,
				     100 * inlined.share, inlined.largest);
	}
}

void report_print_text(struct report *report)
{
	print_run(report);
	print_quality(report);
	print_waiting(report);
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
	if (!report->profile.options.with_inlines)
		print_inlined(report);
	report_print_graph(report);
}
