#include "tool/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/util/escape.h"

enum { GRAPHED_FUNCTIONS = 5, NEIGHBOURS_SHOWN = 6, WIDEST_MODULE = 24 };

static void print_run(const struct profile *profile)
{
	const struct process *first = profile_first_process(profile);
	size_t processes = 0, threads = 0;

	EACH(process, profile->processes)
		processes += process->is_selected;
	EACH(thread, profile->threads)
		threads += thread->is_selected;
	print_heading(*first->command ? first->command : first->name);
	if (profile->is_plain)
		printf("A gmon.out has no call stacks, and so no total times; 'gmon run' records "
		       "them.\n"
		       "In libgmon's, _start stands for every caller outside the executable.\n");
	else
		printf("%zu process%s, %zu thread%s, sampled at %" PRIu64 " Hz\n", processes,
		       processes == 1 ? "" : "es", threads, threads == 1 ? "" : "s", profile->rate);
}

static void print_balance(const struct report *report)
{
	const struct balance *balance = &report->balance;

	if (report->profile.is_plain)
		return;
	printf("%s %.2f s = %.2f s sampled + %.2f s in the profiler",
	       report->is_by_thread ? "CPU time of all threads" : "CPU time", balance->cpu,
	       balance->sampled, balance->profiler);
	if (balance->paused > 0)
		printf(" + %.2f s paused", balance->paused);
	printf(" %c %.2f s unexplained\n", balance->unexplained <= -0.005 ? '-' : '+',
	       fabs(balance->unexplained));
	if (report->profile.has_waiting)
		printf("The times below include %.2f s of waiting.\n",
		       report->summary.time.waiting);
}

static void print_time(const struct report *report, double seconds)
{
	double whole = report->summary.time.all;

	printf("%9.3f %5.1f%% ", seconds, whole > 0 ? 100 * seconds / whole : 0);
}

static void print_calls(uint64_t calls)
{
	if (calls)
		printf("%12" PRIu64 "  ", calls);
	else
		printf("%14s", "");
}

static bool has_totals(const struct report *report)
{
	return !report->profile.is_plain && !report->by_line;
}

static void print_row(const struct report *report, const struct row *row, int module_width)
{
	print_time(report, row->figures.self.all);
	if (report->profile.has_waiting)
		printf("%9.3f ", row->figures.self.waiting);
	if (has_totals(report))
		print_time(report, row->figures.total.all);
	print_calls(row->figures.calls);
	put_padded(stdout, row->module->name, module_width);
	fputs("  ", stdout);
	if (row->file) {
		put_text(stdout, basename(row->file));
		printf(":%d in ", row->line);
	}
	put_text(stdout, row->name);
	putchar('\n');
}

static void print_flat(const struct report *report)
{
	size_t shown = report->rows.count < report->limit ? report->rows.count : report->limit;
	int width = (int)strlen("module");

	for (size_t i = 0; i < shown; i++) {
		int length = (int)strnlen(report->rows.items[i].module->name, WIDEST_MODULE);

		width = length > width ? length : width;
	}

	char *heading = format_string("%9s %6s %s%s%12s  %-*s  %s", "self s", "",
				      report->profile.has_waiting ? "  waiting " : "",
				      has_totals(report) ? "  total s        " : "",
				      report->by_line ? "calls made" : "calls", width, "module",
				      report->by_line ? "line" : "function");

	putchar('\n');
	print_heading(heading);
	free(heading);
	for (size_t i = 0; i < shown; i++)
		print_row(report, &report->rows.items[i], width);
	if (shown < report->rows.count)
		printf("... and %zu more; --all shows them\n", report->rows.count - shown);
}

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
	int order = ORDER(right->seconds, left->seconds);

	order = order ? order : ORDER(right->calls, left->calls);
	return order ? order : ORDER(left, right);
}

static void print_graph_line(const struct report *report, double seconds, uint64_t calls,
			     const char *relation, const char *name)
{
	if (has_totals(report))
		print_time(report, seconds);
	print_calls(calls);
	fputs(relation, stdout);
	if (*relation)
		put_text(stdout, name), putchar('\n');
	else
		print_heading(name);
}

static void print_neighbours(const struct report *report, const struct neighbours *groups,
			     uint32_t function)
{
	const struct edge **edges = groups->edges + groups->starts[function];
	size_t count = groups->starts[function + 1] - groups->starts[function];
	size_t most =
		report->limit == SIZE_MAX || report->is_by_function ? SIZE_MAX : NEIGHBOURS_SHOWN;

	list_sort(edges, count, sizeof(void *), compare_edges);
	for (size_t i = 0; i < count && i < most; i++)
		print_graph_line(
			report, edges[i]->seconds, edges[i]->calls,
			groups->of_callee ? "    called by " : "    calls ",
			report->profile.functions.items[end_of(edges[i], !groups->of_callee)].name);
	if (count > most)
		printf("%*s    ... and %zu more\n", has_totals(report) ? 31 : 14, "", count - most);
}

static void print_graph(const struct report *report)
{
	struct neighbours callers = group_edges(report, true), callees = group_edges(report, false);
	size_t most =
		report->limit == SIZE_MAX || report->is_by_function ? SIZE_MAX : GRAPHED_FUNCTIONS;
	size_t shown = 0;

	EACH(row, report->rows) {
		if (shown == most)
			break;
		putchar('\n');
		if (shown++ == 0)
			print_heading(has_totals(report)
					      ? "  total s               calls  callers and callees"
					      : "       calls  callers and callees");
		print_graph_line(report, row->figures.total.all, row->figures.calls, "", row->name);
		print_neighbours(report, &callers, row->function);
		print_neighbours(report, &callees, row->function);
	}
	if (shown < report->rows.count)
		printf("\n--function NAME shows another function's callers and callees.\n");
	free(callers.edges);
	free(callers.starts);
	free(callees.edges);
	free(callees.starts);
}

void report_print_text(const struct report *report)
{
	print_run(&report->profile);
	print_balance(report);
	if (report->rows.count > 0 && (report->by_line || !report->is_by_function))
		print_flat(report);
	if (!report->by_line)
		print_graph(report);
}
