/* The report's first screen: the rows that the samples support, the hottest path, and warnings. */
#include "tool/report/report.h"

#include <math.h>
#include <sys/param.h>

#include "tool/figures/kernel_time.h"
#include "tool/report/fit.h"
#include "tool/report/hot_path.h"
#include "tool/util/escape.h"
#include "tool/util/say.h"
#include "tool/util/text.h"

enum {
	SCREEN_LINES = 39, /* of 40, since loading may have said which file it chose */
	MOST_ROWS = 20,
	LEAST_ROWS = 3,
	ROWS_WITH_CALLERS = 8,
	ROWS_WITH_MOST_CALLED = 12,
	MOST_STEPS = 8,
	LEAST_STEPS = 3,
	MOST_WARNING_LINES = 6,
	TABLE_FRAME = 3, /* a gap, the heading, and the line on the rest */
	PATH_FRAME = 2,
};

/* Figures per call give way to names of up to the first width.  Tags give way to the second. */
enum { WANTED_NAME_ROOM = 44, LEAST_NAME_ROOM = 20 };

enum { NAME_COLUMN = 2 };

#define LEAST_ROW_SHARE 0.001

static struct time ranked_time(const struct report *report, const struct row *row)
{
	return report->sort_key == SORT_TOTAL || report->sort_key == SORT_PER_CALL
		       ? row->figures.total
		       : row->figures.self;
}

static char *share_of(const struct report *report, struct time time)
{
	/* Chance can give a function that ran throughout more samples than the run has time. */
	return interval_share_text(fmin(time.all, report_whole(report)), report_error(report, time),
				   report_whole(report));
}

static bool is_supported(const struct report *report, const struct row *row)
{
	struct time time = ranked_time(report, row);

	if (report->sort_key == SORT_CALLS)
		return row->figures.calls > 0;
	return report_supports(report, time) && row->weight > 0 &&
	       time.all >= LEAST_ROW_SHARE * report_whole(report);
}

/* Add the heaviest of OTHERS by KEY, which this frees, until there are MOST ROWS. */
static void fill(row_list *rows, row_list others, enum sort_key key, size_t most)
{
	table_weigh(&others, key);
	table_sort(&others, key);
	EACH(other, others) {
		bool is_new = rows->count < most;

		for (size_t i = 0; is_new && i < rows->count; i++)
			is_new = AT(*rows, i)->is_wait || AT(*rows, i)->function != other->function;
		if (is_new)
			PUSH(*rows, *other);
	}
	free(others.items);
}

/* Those that show a total come first, by that; and then the others, by their calls. */
static void order_added(const struct report *report, row_list added)
{
	EACH(row, added)
		row->weight = report_supports(report, row->figures.total)
				      ? row->figures.total.all
				      : -1 / (1 + (double)row->figures.calls);
	table_sort(&added, SORT_TOTAL);
}

/* A short table is filled with functions that have a supported total, and then the most called. */
static row_list choose_rows(const struct report *report, const row_list *all, size_t most)
{
	row_list rows = { 0 }, callers = { 0 }, called = { 0 };

	EACH(row, *all) {
		if (rows.count < most && (report->limit || is_supported(report, row))) {
			PUSH(rows, *row);
			continue;
		}
		if (row->figures.self.all > 0 && report_supports(report, row->figures.total) &&
		    report->sort_key == SORT_SELF &&
		    2 * row->figures.total.waiting < row->figures.total.all)
			PUSH(callers, *row);
		if (row->figures.calls > 0)
			PUSH(called, *row);
	}

	const size_t ranked = rows.count;

	fill(&rows, callers, SORT_TOTAL, MIN(most, ROWS_WITH_CALLERS));
	fill(&rows, called, SORT_CALLS, MIN(most, ROWS_WITH_MOST_CALLED));
	if (rows.count > ranked)
		order_added(report, (row_list){ rows.items + ranked, rows.count - ranked, 0 });
	return rows;
}

/* The tags after the name, of which the last is of SELF, give way before it gets too short. */
static char *fitted_name(const struct report *report, uint32_t function, struct time self, int room)
{
	const char *display = AT(report->profile.functions, function)->display;
	char *whole = cell_name(report, "", function);
	char *kernel = report_supports(report, self)
			       ? kernel_time_tag(&report->profile, self, report->summary.time)
			       : NULL;

	if (kernel)
		append_string(&whole, " ", "[%s]", kernel);
	free(kernel);

	const char *tags = whole + strlen(display), *next;
	int least = MIN(grid_width_of(display), MAX(LEAST_NAME_ROOM, 3 * room / 4));

	if (text_starts(tags, " (") && grid_width_of(tags) + least > room)
		tags = (next = strstr(tags, " [")) ? next : "";
	while (*tags && grid_width_of(tags) + MIN(least, LEAST_NAME_ROOM) > room)
		tags = (next = strstr(tags + 1, " [")) ? next : "";

	char *name = fit_name(display, room - grid_width_of(tags));

	append_string(&name, "", "%s", tags);
	free(whole);
	return name;
}

static char *row_name(const struct report *report, const struct row *row, int room)
{
	struct own_call call = { .function = row->function, .callee = row->callee };

	return row->is_wait ? fit_call(&report->profile, call, room)
			    : fitted_name(report, row->function, row->figures.self, room);
}

/* With --limit, the user has asked for rows whatever they rest on. */
static bool is_shown(const struct report *report, struct time time)
{
	return report->limit ? time.all > 0 : report_supports(report, time);
}

static char *per_call(const struct report *report, const struct row *row, struct time time)
{
	return !report->is_by_elapsed && !report_has_lower_bound(report, row) &&
			       report_supports(report, time_in_calls(time))
		       ? cell_per_call(report, time, row->figures.calls)
		       : NULL;
}

static char *calls_of(const struct report *report, const struct row *row)
{
	char *digits = format_grouped(row->figures.calls);
	char *cell = format_string("%s%s", report_has_lower_bound(report, row) ? "≥" : "", digits);

	free(digits);
	return cell;
}

/* For contrast with its share of elapsed time. */
static char *share_of_cpu(const struct report *report, const struct row *row)
{
	if (!report->is_by_elapsed || row->is_wait || !is_shown(report, ranked_time(report, row)))
		return NULL;

	struct row plain = { .figures = report->summary.functions[row->function] };
	struct time time = ranked_time(report, &plain), whole = report->summary.time;

	return interval_share_text(time.all - time.waiting, report_error(report, time),
				   whole.all - whole.waiting + report->quality.unsampled);
}

static void put_row(struct grid *grid, const struct report *report, const struct row *row)
{
	struct time self = row->figures.self, total = row->figures.total;
	struct time ranked = ranked_time(report, row);
	bool has_total = report_has_totals(report) && !row->is_wait;

	grid_put(grid, is_shown(report, self) ? share_of(report, self) : NULL);
	grid_put(grid, has_total && is_shown(report, total) ? share_of(report, total) : NULL);
	grid_put(grid, row_name(report, row, INT16_MAX));
	grid_put(grid, is_shown(report, ranked) ? cell_seconds(report, ranked) : NULL);
	grid_put(grid, is_shown(report, ranked) && ranked.waiting >= ranked.all / 200
			       ? format_string("%.0f%%", 100 * ranked.waiting / ranked.all)
			       : NULL);
	grid_put(grid, share_of_cpu(report, row));
	grid_put(grid, row->figures.calls ? calls_of(report, row) : NULL);
	grid_put(grid, per_call(report, row, self));
	grid_put(grid, has_total ? per_call(report, row, total) : NULL);
	grid_put(grid, NULL);
}

static void print_table(const struct report *report, const row_list *rows)
{
	bool is_by_self = report->sort_key != SORT_TOTAL && report->sort_key != SORT_PER_CALL;
	struct grid grid = { 0 };

	grid_add_column(&grid, "self", COLUMN_NUMBER);
	grid_add_column(&grid, "total", COLUMN_NUMBER);
	grid_add_column(&grid, "function", COLUMN_NAME);
	grid_add_column(&grid,
			report->is_by_elapsed ? "elapsed s"
			: is_by_self	      ? "self s"
					      : "total s",
			COLUMN_NUMBER);
	grid_add_column(&grid, "waiting", COLUMN_NUMBER);
	grid_add_column(&grid, "of CPU", COLUMN_NUMBER);
	grid_add_column(&grid, "calls", COLUMN_NUMBER);
	grid_add_column(&grid, "self/call", COLUMN_OPTIONAL);
	grid_add_column(&grid, "total/call",
			report->sort_key == SORT_PER_CALL ? COLUMN_NUMBER : COLUMN_OPTIONAL);
	grid_add_column(&grid, "", COLUMN_WORDS);
	EACH(row, *rows)
		put_row(&grid, report, row);

	int room = MAX(grid_make_room(&grid, NAME_COLUMN, WANTED_NAME_ROOM), LEAST_NAME_ROOM);

	for (size_t i = 0; i < rows->count; i++) {
		char **cell = AT(grid.cells, i * grid.columns.count + NAME_COLUMN);

		free(*cell);
		*cell = row_name(report, AT(*rows, i), room);
	}
	grid_print(&grid);
}

static void print_rest(const struct report *report, const row_list *all, const row_list *rows)
{
	double rest = 0;

	EACH(row, *all)
		rest += row->figures.self.all;
	EACH(row, *rows)
		rest -= row->figures.self.all;
	if (rows->count >= all->count)
		return;

	char *count = format_grouped(all->count - rows->count);
	char *top = row_name(report, AT(*all, 0), LEAST_NAME_ROOM * 3 / 2);

	if (rows->count == 0 && rest > 0)
		printf("Too few samples for a table; %s has the most.\n", top);
	else if (rest >= LEAST_MENTIONED_SHARE * report_whole(report) && rest > 0)
		printf("... and %s more, with %.0f%% of the time; --all shows them\n", count,
		       fmax(1, 100 * rest / report_whole(report)));
	else
		printf("... and %s more; --all shows them\n", count);
	free(count);
	free(top);
}

static void print_path(const struct report *report, const hot_path *path)
{
	struct grid grid = { 0 };

	grid_add_column(&grid, "total", COLUMN_NUMBER);
	grid_add_column(&grid, "hottest path; -f NAME shows all callers and callees", COLUMN_NAME);
	EACH(step, *path) {
		const char *before = step->follows_gap ? "> … > " : step > path->items ? "> " : "";
		int room = grid_page_width() - grid_width_of(before) - (int)strlen("100.0%  ");
		char *name = fitted_name(report, step->function, (struct time){ 0 },
					 MAX(room, LEAST_NAME_ROOM));

		grid_put(&grid, share_of(report, step->total));
		grid_put(&grid, format_string("%s%s", before, name));
		free(name);
	}
	putchar('\n');
	grid_print(&grid);
}

/* Drop the last of SENTENCES until they take at most MOST lines.  Returns how many they take. */
static int keep_lines(string_list *sentences, int most)
{
	int lines = 0;

	EACH(sentence, *sentences)
		lines += grid_paragraph_lines(*sentence);
	for (; sentences->count > 0 && lines > most; sentences->count--) {
		lines -= grid_paragraph_lines(*LAST(*sentences));
		free(*LAST(*sentences));
	}
	return lines;
}

/* Adds to *LINES how many they take on the terminal. */
static string_list choose_warnings(const struct report *report, int *lines)
{
	int width = grid_page_width(), prefix = (int)strlen("gmon: ");
	string_list all = warnings_in_brief(&report->warnings), said = { 0 };

	EACH(text, all) {
		bool is_last = text == LAST(all);
		char *clauses = fit_warning(*text, width - prefix);
		char *shown = fit_text(clauses, 3 * width - prefix);
		int height = (prefix + grid_width_of(shown) + width - 1) / width;

		free(clauses);
		if (*lines + height + !is_last > MOST_WARNING_LINES) {
			free(shown);
			PUSH(said,
			     format_string("and %zu more; see --all", all.count - said.count));
			++*lines;
			break;
		}
		PUSH(said, shown);
		*lines += height;
	}
	strings_free(&all);
	return said;
}

void report_print_screen(struct report *report)
{
	int warning_lines = 0, left = SCREEN_LINES - 1 - TABLE_FRAME;
	bool shows_all = report->limit == SIZE_MAX;

	warnings_add_all(&report->warnings, &report->profile.name_warnings);

	string_list warnings =
		shows_all ? (string_list){ 0 } : choose_warnings(report, &warning_lines);
	string_list heading = heading_sentences(report);
	char *title = fit_text(heading_title(report), grid_page_width());
	row_list all = screen_rows(report);
	row_list rows = choose_rows(report, &all, report->limit ? report->limit : MOST_ROWS);
	string_list notes = notes_on_rows(report, rows.items, rows.count);
	hot_path path = report_has_totals(report) && !report->is_by_function ? hot_path_find(report)
									     : (hot_path){ 0 };

	path.count = path.count > 1 ? path.count : 0;
	left -= warning_lines + (path.count ? PATH_FRAME : 0);
	left -= keep_lines(&heading, left - LEAST_ROWS - LEAST_STEPS);
	left -= keep_lines(&notes, MIN(4, left - 1 - 2 * (LEAST_ROWS + LEAST_STEPS)));
	left -= notes.count > 0;
	hot_path_shorten(&path, (size_t)MIN(MOST_STEPS, MAX(LEAST_STEPS, left / 3)));
	if (!report->limit)
		rows.count = MIN(rows.count, (size_t)(left - (int)path.count));

	print_heading(title);
	grid_print_paragraphs(heading);
	if (all.count > 0)
		putchar('\n');
	if (rows.count > 0)
		print_table(report, &rows);
	print_rest(report, &all, &rows);
	if (path.count > 0)
		print_path(report, &path);
	if (notes.count > 0)
		putchar('\n');
	grid_print_paragraphs(notes);
	EACH(warning, warnings)
		say("%s", *warning);
	if (shows_all)
		warnings_say(&report->warnings);
	strings_free(&warnings);
	free(title);
	free(all.items);
	free(rows.items);
	free(path.items);
}
