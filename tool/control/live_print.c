/* The tables of gmon top, as text and as JSON. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "tool/control/live.h"
#include "tool/model/tally.h"
#include "tool/report/grid.h"
#include "tool/util/escape.h"
#include "tool/util/json.h"

static char *percent(double share)
{
	if (share > 0.001 && share < 0.005)
		return format_string("<1%%");
	return isnan(share) ? NULL : format_string("%.0f%%", 100 * share);
}

static char *rate_text(double rate)
{
	return rate > 0 ? format_string("%.*f", rate < 10, rate) : NULL;
}

static void print_summary(const struct live *live)
{
	struct tally tally = { 0 };

	EACH(process, live->profile.processes)
		tally_add(&tally, process->numbers);

	size_t processes = tally_end(&tally), threads = live->threads.count;
	char clock[16], *calls = rate_text(live->calls);

	strftime(clock, sizeof clock, "%T", localtime(&(time_t){ time(NULL) }));

	char *line =
		format_string("%s  last %.2g s: %zu process%s, %zu thread%s, %.0f%% of a CPU%s%s%s",
			      clock, live->seconds, processes, processes == 1 ? "" : "es", threads,
			      threads == 1 ? "" : "s", 100 * live->running, calls ? ", " : "",
			      calls ? calls : "", calls ? " calls/s" : "");

	print_heading(line);
	for (size_t i = 0; i < live->notes.count && i < LIVE_MOST_NOTES; i++) {
		put_text(stdout, *AT(live->notes, i));
		printf(i + 1 == LIVE_MOST_NOTES && live->notes.count > i + 1 ? " (and %zu more)\n"
									     : "\n",
		       live->notes.count - i - 1);
	}
	free(line);
	free(calls);
}

static char *name_of(const struct row *row)
{
	const char *module = row->module->is_jit ? "JIT" : row->module->name;

	if (row->module->is_executable || strncmp(row->display, module, strlen(module)) == 0)
		return format_string("%s", row->display);
	return format_string("%s (%s)", row->display, module);
}

static void print_functions(const struct live *live, size_t most)
{
	struct grid grid = { 0 };

	grid_add_column(&grid, "self", COLUMN_NUMBER);
	grid_add_column(&grid, "total", COLUMN_NUMBER);
	grid_add_column(&grid, "calls/s", COLUMN_NUMBER);
	grid_add_column(&grid, "function", COLUMN_NAME);
	for (size_t i = 0; i < live->functions.count && i < most; i++) {
		const struct row *row = AT(live->functions, i);

		grid_put(&grid, percent(row->figures.self.all / live->seconds));
		grid_put(&grid, percent(row->figures.total.all / live->seconds));
		grid_put(&grid, rate_text(live->calls_of_function[row->function]));
		grid_put(&grid, name_of(row));
	}
	grid_print(&grid);
}

static void print_threads(const struct live *live, size_t most)
{
	static const char *const headings[] = { "pid", "tid", "running", "waiting for CPU",
						"blocked" };
	struct grid grid = { 0 };

	for (size_t i = 0; i < COUNT_OF(headings); i++)
		grid_add_column(&grid, headings[i], COLUMN_NUMBER);
	grid_add_column(&grid, "thread", COLUMN_NAME);
	for (size_t i = 0; i < live->threads.count && i < most; i++) {
		const struct live_thread *item = AT(live->threads, i);
		const struct thread *thread = item->thread;

		grid_put_count(&grid, process_of(&live->profile, thread)->numbers[PROCESS_PID]);
		grid_put_count(&grid, thread->numbers[THREAD_TID]);
		grid_put(&grid, percent(item->running));
		grid_put(&grid, percent(item->waiting));
		grid_put(&grid, percent(item->blocked));
		grid_put(&grid,
			 format_string("%s%s", thread->name,
				       thread->numbers[THREAD_GROUPED] ? " (ended threads)" : ""));
	}
	grid_print(&grid);
}

void live_print(const struct live *live, size_t functions, size_t threads)
{
	print_summary(live);
	if (live->functions.count > 0) {
		putchar('\n');
		print_functions(live, functions);
	}
	if (live->threads.count > 0) {
		putchar('\n');
		print_threads(live, threads);
	}
}

void live_print_json(const struct live *live, size_t functions)
{
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_number(&json, "seconds", live->seconds);
	json_open(&json, "functions", '[');
	for (size_t i = 0; i < live->functions.count && i < functions; i++) {
		const struct row *row = AT(live->functions, i);

		json_open(&json, NULL, '{');
		json_text(&json, "name", row->name);
		json_text(&json, "display", row->display);
		json_text(&json, "module", row->module->name);
		json_number(&json, "self_seconds", row->figures.self.all);
		json_number(&json, "total_seconds", row->figures.total.all);
		json_number(&json, "calls_per_second", live->calls_of_function[row->function]);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	JSON_EACH_OBJECT(&json, "threads", item, live->threads) {
		json_count(&json, "pid",
			   process_of(&live->profile, item->thread)->numbers[PROCESS_PID]);
		json_count(&json, "tid", item->thread->numbers[THREAD_TID]);
		json_text(&json, "name", item->thread->name);
		json_number(&json, "cpu_seconds", item->running * live->seconds);
		json_number(&json, "runqueue_seconds", item->waiting * live->seconds);
		if (!isnan(item->blocked))
			json_number(&json, "blocked_seconds", item->blocked * live->seconds);
	}
	JSON_EACH(&json, "notes", note, live->notes)
		json_text(&json, NULL, *note);
	json_close(&json, '}');
}
