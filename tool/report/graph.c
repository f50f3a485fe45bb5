/* The report's second table: functions with their callers and callees. */
#include "tool/report/report.h"

#include "tool/report/grid.h"

enum { GRAPHED_FUNCTIONS = 5, NEIGHBOURS_SHOWN = 6 };

/* Edges, grouped by one of their ends, the heaviest first in each group. */
struct neighbours {
	const struct edge **edges;
	size_t *starts; /* by function, with one more at the end */
	bool of_callee;
};

static uint32_t end_of(const struct edge *edge, bool callee)
{
	return callee ? edge->callee : edge->caller;
}

static struct neighbours group_edges(const struct report *report, bool of_callee)
{
	size_t functions = report->profile.functions.count;
	struct neighbours groups = { allocate(report->summary.edges.count, sizeof(void *)),
				     allocate(functions + 2, sizeof(size_t)), of_callee };

	EACH(edge, report->summary.edges)
		groups.starts[end_of(edge, of_callee) + 2]++;
	for (size_t i = 2; i < functions + 2; i++)
		groups.starts[i] += groups.starts[i - 1];
	EACH(edge, report->summary.edges)
		groups.edges[groups.starts[end_of(edge, of_callee) + 1]++] = edge;
	return groups;
}

static int compare_edges(const void *left_item, const void *right_item)
{
	const struct edge *left = *(const struct edge *const *)left_item;
	const struct edge *right = *(const struct edge *const *)right_item;
	int order = ORDER(right->total.all, left->total.all);

	order = order ? order : ORDER(right->calls, left->calls);
	return order ? order : ORDER(left, right);
}

static void put_line(struct grid *grid, const struct report *report, struct figures figures,
		     enum exactness exactness, char *name)
{
	uint64_t calls = exactness == CALLS_EXACT ? figures.calls : 0;
	bool has_totals = report_has_totals(report);

	grid_put(grid, has_totals ? cell_seconds(report, figures.total) : NULL);
	grid_put(grid, has_totals ? cell_share(report, figures.total) : NULL);
	cells_put_kernel_time(grid, report, figures.total);
	grid_put(grid, cell_calls(figures.calls, exactness));
	grid_put(grid, has_totals ? cell_per_call(report, figures.self, calls) : NULL);
	grid_put(grid, has_totals ? cell_per_call(report, figures.total, calls) : NULL);
	grid_put(grid, name);
}

static bool shows_all(const struct report *report)
{
	return report->limit == SIZE_MAX || report->is_by_function;
}

static void put_neighbours(struct grid *grid, const struct report *report,
			   const struct neighbours *groups, uint32_t function)
{
	const struct edge **edges = groups->edges + groups->starts[function];
	size_t count = groups->starts[function + 1] - groups->starts[function];
	size_t most = shows_all(report) ? SIZE_MAX : NEIGHBOURS_SHOWN;

	list_sort(edges, count, sizeof(void *), compare_edges);
	for (size_t i = 0; i < count && i < most; i++)
		put_line(grid, report, edge_figures(edges[i]),
			 edge_exactness(&report->profile, edges[i]),
			 cell_name(report, groups->of_callee ? "  called by " : "  calls ",
				   end_of(edges[i], !groups->of_callee)));
	if (count <= most)
		return;
	for (size_t i = 1; i < grid->columns.count; i++)
		grid_put(grid, NULL);
	grid_put(grid, format_string("  ... and %zu more", count - most));
}

void report_print_graph(const struct report *report)
{
	struct neighbours callers = group_edges(report, true), callees = group_edges(report, false);
	size_t most = shows_all(report) ? SIZE_MAX : GRAPHED_FUNCTIONS;
	struct grid grid = { 0 };

	if (most > report->limit && most != SIZE_MAX)
		most = report->limit;
	grid_add_column(&grid, "total s", COLUMN_NUMBER);
	grid_add_column(&grid, "", COLUMN_OPTIONAL);
	cells_add_kernel_columns(&grid);
	grid_add_column(&grid, "calls", COLUMN_NUMBER);
	grid_add_column(&grid, "self/call", COLUMN_NUMBER);
	grid_add_column(&grid, "total/call", COLUMN_NUMBER);
	grid_add_column(&grid, "callers and callees", COLUMN_NAME);
	for (size_t i = 0; i < report->rows.count && i < most; i++) {
		const struct row *row = &report->rows.items[i];

		grid_start_section(&grid);
		put_line(&grid, report, row->figures, exactness_of(&report->profile, row->function),
			 cell_name(report, "", row->function));
		put_neighbours(&grid, report, &callers, row->function);
		put_neighbours(&grid, report, &callees, row->function);
	}
	putchar('\n');
	grid_print(&grid);
	if (most < report->rows.count)
		printf("\n--function NAME shows another function's callers and callees.\n");
	free(callers.edges);
	free(callers.starts);
	free(callees.edges);
	free(callees.starts);
}
