/* What gmon latency prints. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/latency/latency.h"
#include "tool/report/grid.h"
#include "tool/util/escape.h"

enum { LONGEST_BAR = 40, SHOWN_STACKS = 3, SHOWN_FRAMES = 5, SHOWN_CALLEES = 3 };

/* A smaller part of a call is not worth a line. */
#define NOTABLE_SHARE 0.1

/* Allocated.  Two files may each have a function of that name. */
static char *title_of(const struct profile *profile, const timing_list *timings,
		      const struct timing *timing)
{
	const char *name = latency_name(profile, timing);

	EACH(other, *timings)
		if (other != timing && !timing->label &&
		    strcmp(latency_name(profile, other), name) == 0)
			return format_string("%s (%s)", name,
					     module_of(profile, timing->function)->name);
	return format_string("%s", name);
}

static void print_table(const struct profile *profile, const timing_list *timings)
{
	struct grid grid = { 0 };
	const struct timing *uncalled = NULL;
	size_t others = 0;

	grid_add_column(&grid, "calls", COLUMN_NUMBER);
	grid_add_column(&grid, "unfinished", COLUMN_NUMBER);
	grid_add_column(&grid, "mean", COLUMN_NUMBER);
	for (size_t i = 0; i < LATENCY_PERCENTILES; i++)
		grid_add_column(&grid, latency_percentiles[i].heading, COLUMN_NUMBER);
	grid_add_column(&grid, "max", COLUMN_NUMBER);
	grid_add_column(&grid, "name", COLUMN_NAME);
	EACH(timing, *timings) {
		bool has_calls = timing->calls;

		if (!has_calls && !timing->unfinished) {
			others += uncalled != NULL;
			uncalled = timing;
			continue;
		}
		grid_put(&grid, format_string("%" PRIu64, timing->calls));
		grid_put_count(&grid, timing->unfinished);
		grid_put(&grid, has_calls ? latency_length(timing->total_ns / (double)timing->calls)
					  : NULL);
		for (size_t i = 0; i < LATENCY_PERCENTILES; i++)
			grid_put(&grid, has_calls ? latency_length(latency_percentile(
							    timing, latency_percentiles[i].share))
						  : NULL);
		grid_put(&grid, has_calls ? latency_length((double)timing->longest_ns) : NULL);
		grid_put(&grid, title_of(profile, timings, timing));
	}
	grid_print(&grid);
	if (others)
		grid_print_paragraph("Never called: %s, and %zu more.",
				     latency_name(profile, uncalled), others);
	else if (uncalled)
		grid_print_paragraph("Never called: %s.", latency_name(profile, uncalled));
}

static void print_histogram(const struct timing *timing)
{
	bucket_list rows = latency_rows(timing);
	struct grid grid = { 0 };
	uint64_t most = 1;

	grid_add_column(&grid, "from", COLUMN_NUMBER);
	grid_add_column(&grid, "calls", COLUMN_NUMBER);
	grid_add_column(&grid, "", COLUMN_WORDS);
	EACH(row, rows)
		most = greater(most, row->calls);
	EACH(row, rows) {
		size_t length = (size_t)ceil(LONGEST_BAR * ((double)row->calls / (double)most));

		/* One empty row stands for a run of them. */
		if (row > rows.items && !row->calls && !row[-1].calls)
			continue;
		grid_put(&grid, latency_length((double)row->low_ns));
		grid_put(&grid, format_string("%" PRIu64, row->calls));
		grid_put(&grid, memset(allocate(length + 1, 1), '#', length));
	}
	grid_print(&grid);
	free(rows.items);
}

/* This takes LINE. */
static void print_line(const char *indent, char *line)
{
	fputs(indent, stdout);
	put_text(stdout, line);
	putchar('\n');
	free(line);
}

static void add_length(char **line, const char *separator, const char *before, double ns)
{
	char *length = latency_length(ns);

	append_string(line, separator, "%s%s", before, length);
	free(length);
}

static const char *display_of(const struct profile *profile, uint32_t function)
{
	return AT(profile->functions, function)->display;
}

static char *describe_cause(const struct profile *profile, const struct explained_call *call)
{
	char *line = latency_length((double)call->ns);

	append_string(&line, ": ", "%s%s", call->is_doubtful ? "perhaps " : "",
		      call->is_usual   ? "no more than the usual work"
		      : call->is_split ? latency_cause_names[call->cause]
				       : "it began on another thread, so its parts are not known");
	if (call->inside != NONE)
		append_string(&line, ", ", "in %s", display_of(profile, call->inside));
	return line;
}

static char *describe_origin(const struct profile *profile, const struct explained_call *call)
{
	const struct thread *thread = AT(profile->threads, call->call->thread);
	const uint64_t *process = process_of(profile, thread)->numbers;
	char *line = format_string("from %s", display_of(profile, call->caller.function));

	if (call->caller.line.file)
		append_string(&line, " ", "(%s:%d)", basename(call->caller.line.file),
			      call->caller.line.number);
	append_string(&line, " ", "in thread %s (tid %" PRIu64, thread->name,
		      thread->numbers[THREAD_TID]);
	if (process[PROCESS_RANK])
		append_string(&line, ", ", "rank %" PRIu64, process[PROCESS_RANK] - 1);
	else if (profile->processes.count > 1)
		append_string(&line, ", ", "pid %" PRIu64, process[PROCESS_PID]);
	append_string(&line, "", ")");
	return line;
}

static char *describe_parts(const struct explained_call *call)
{
	uint64_t faults = call->call->numbers[SLOW_FAULTS];
	char *line = copy_string(NULL, 0);

	add_length(&line, "", "running ", (double)call->running_ns);
	add_length(&line, ", ", "blocked ", (double)call->blocked_ns);
	add_length(&line, ", ", "waiting for a CPU ", (double)call->runqueue_ns);
	if (call->rival)
		append_string(&line, " ", "behind %s", call->rival);
	if (call->is_rough)
		add_length(&line, ", ", "each within ",
			   (double)call->call->numbers[SLOW_UNSURE_NS]);
	append_string(&line, "; ", "%" PRIu64 " page fault%s", faults, faults == 1 ? "" : "s");
	return line;
}

static char *describe_stack(const struct profile *profile, const struct call_stack *stack)
{
	char *line = latency_length(stack->ns);
	size_t shown = lesser(stack->functions.count, SHOWN_FRAMES);

	append_string(&line, " ", "%s%s", stack->is_blocked ? "blocked: " : "running: ",
		      shown < stack->functions.count ? "... > " : "");
	while (shown-- > 0)
		append_string(&line, "", "%s%s", display_of(profile, *AT(stack->functions, shown)),
			      shown ? " > " : "");
	return line;
}

string_list latency_describe_call(const struct profile *profile, const struct explained_call *call)
{
	string_list lines = { 0 };

	PUSH(lines, describe_cause(profile, call));
	PUSH(lines, describe_origin(profile, call));
	if (call->is_split)
		PUSH(lines, describe_parts(call));
	for (size_t i = 0; i < lesser(call->stacks.count, SHOWN_STACKS); i++)
		if (i == 0 || AT(call->stacks, i)->ns >= NOTABLE_SHARE * (double)call->ns)
			PUSH(lines, describe_stack(profile, AT(call->stacks, i)));
	for (size_t i = 0; i < lesser(call->callees.count, SHOWN_CALLEES); i++) {
		const struct busy_callee *callee = AT(call->callees, i);

		PUSH(lines, format_string("about %.0f calls of %s, against %.*f usually",
					  callee->calls, display_of(profile, callee->function),
					  callee->usual_calls > 0 && callee->usual_calls < 10,
					  callee->usual_calls));
	}
	return lines;
}

static void print_call(const struct profile *profile, const struct explained_call *call,
		       size_t number)
{
	const char *indent = "    ";
	string_list lines = latency_describe_call(profile, call);

	printf("\n%2zu. ", number);
	print_line("", *AT(lines, 0));
	/* Rounded outwards, so that the range holds all of it. */
	printf("%s--from %.6f --to %.6f\n", indent, floor((double)call->start / 1e3) / 1e6,
	       ceil((double)(call->start + call->ns) / 1e3) / 1e6);
	for (size_t i = 1; i < lines.count; i++)
		print_line(indent, *AT(lines, i));
	free(lines.items);
}

void latency_print(const struct profile *profile, const timing_list *timings, size_t shown)
{
	print_table(profile, timings);
	EACH(timing, *timings) {
		if (!timing->calls)
			continue;

		char *finding = latency_conclude(profile, timing);
		char *title = title_of(profile, timings, timing);

		putchar('\n');
		print_heading(title);
		print_histogram(timing);
		for (size_t i = 0; i < lesser(timing->slowest.count, shown); i++)
			print_call(profile, AT(timing->slowest, i), i + 1);
		putchar('\n');
		grid_print_paragraph("%s", finding);
		free(finding);
		free(title);
	}
}
