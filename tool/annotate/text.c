/* A listing for people. */
#include <inttypes.h>
#include <string.h>

#include "tool/annotate/listing.h"
#include "tool/figures/kernel_time.h"
#include "tool/util/escape.h"

enum { TIME_WIDTH = 14, CALLS_WIDTH = 12, WAIT_WIDTH = 9, TAB_WIDTH = 4 };

struct columns {
	const struct listing *listing;
	bool has_total, has_waiting, has_calls;
	bool has_kernel, has_faults, has_waits; /* in the function that is being printed */
};

/* Takes TEXT.  Its ± is one column and two bytes. */
static void put_cell(char *text, int width)
{
	printf("%*s ", width + (strstr(text, "±") != NULL), text);
	free(text);
}

static char *time_text(const struct columns *columns, struct time time)
{
	return time.all > 0 ? interval_text(time.all, listing_error(columns->listing, time))
			    : copy_string(NULL, 0);
}

static struct time waiting_part(struct time time)
{
	return (struct time){ .all = time.waiting,
			      .waiting = time.waiting,
			      .variance =
				      time.all > 0 ? time.variance * time.waiting / time.all : 0 };
}

static char *kernel_text(const struct listing *listing, struct time time, struct time part)
{
	if (time.without_mode > 0)
		return format_string("?");
	return part.all > 0 ? interval_text(part.all, kernel_time_error(listing->profile, part,
									listing->whole))
			    : copy_string(NULL, 0);
}

static char *wait_text(double seconds)
{
	return seconds > 0 ? format_string("%.3f", seconds) : copy_string(NULL, 0);
}

static void put_cost(const struct columns *columns, const struct cost *cost)
{
	put_cell(time_text(columns, cost->self), TIME_WIDTH);
	if (columns->has_total)
		put_cell(time_text(columns, cost->total), TIME_WIDTH);
	if (columns->has_waiting)
		put_cell(time_text(columns, waiting_part(cost->total)), TIME_WIDTH);
	if (columns->has_kernel)
		put_cell(kernel_text(columns->listing, cost->total, time_in_kernel(cost->total)),
			 TIME_WIDTH);
	if (columns->has_faults)
		put_cell(kernel_text(columns->listing, cost->total, time_in_faults(cost->total)),
			 TIME_WIDTH);
	if (columns->has_waits) {
		put_cell(wait_text(cost->waited), WAIT_WIDTH);
		put_cell(wait_text(cost->held), WAIT_WIDTH);
	}
	if (columns->has_calls)
		put_cell(cost->calls ? format_string("%" PRIu64, cost->calls)
				     : copy_string(NULL, 0),
			 CALLS_WIDTH);
}

static void put_titles(const struct columns *columns)
{
	printf("%*s ", TIME_WIDTH, "self s");
	if (columns->has_total)
		printf("%*s ", TIME_WIDTH, "total s");
	if (columns->has_waiting)
		printf("%*s ", TIME_WIDTH, "of it waiting");
	if (columns->has_kernel)
		printf("%*s ", TIME_WIDTH, "of it kernel");
	if (columns->has_faults)
		printf("%*s ", TIME_WIDTH, "of it faults");
	if (columns->has_waits)
		printf("%*s %*s ", WAIT_WIDTH, "waited s", WAIT_WIDTH, "blamed s");
	if (columns->has_calls)
		printf("%*s ", CALLS_WIDTH, "calls made");
	printf("  %5s\n", "line");
}

/* Tabs become spaces, since the columns before would shift them; other controls are escaped. */
static void put_source(const char *text)
{
	for (int column = 0; *text;) {
		size_t length = strcspn(text, "\t");
		char *piece = copy_string(text, length);

		column += put_text(stdout, piece);
		if (text[length])
			column += printf("%*s", TAB_WIDTH - column % TAB_WIDTH, "");
		text += length + (text[length] != '\0');
		free(piece);
	}
}

static void put_line(const struct columns *columns, const struct listed_line *line, bool is_hottest)
{
	put_cost(columns, &line->cost);
	if (line->line.file)
		printf("%c %5d  ", is_hottest ? '>' : ' ', line->line.number);
	else
		printf("%c %5s  [code without a line]", is_hottest ? '>' : ' ', "");
	put_source(line->text ? line->text : "");
	putchar('\n');
	EACH(position, line->instructions) {
		const struct listed_instruction *instruction =
			AT(columns->listing->instructions, *position);

		put_cost(columns, &instruction->cost);
		printf("%9s    %8" PRIx64 ":  ", "", instruction->address);
		put_text(stdout, instruction->text);
		putchar('\n');
	}
}

static void put_heading(const struct columns *columns, const struct listed_function *listed)
{
	const struct profile *profile = columns->listing->profile;
	const struct function *function = &profile->functions.items[listed->function];
	char *self = interval_text(listed->cost.self.all,
				   listing_error(columns->listing, listed->cost.self));
	char *total = interval_text(listed->cost.total.all,
				    listing_error(columns->listing, listed->cost.total));
	char *name = as_text(function->display);

	print_heading(name);
	fputs(function->is_inlined ? "inlined in " : "in ", stdout);
	put_text(stdout, module_of(profile, listed->function)->name);
	printf(": %s s self", self);
	if (columns->has_total)
		printf(", %s s in total", total);
	if (listed->is_unreliable)
		fputs(" [unreliable]", stdout);
	if (listed->cost.calls)
		printf(", called %" PRIu64 " time%s", listed->cost.calls,
		       listed->cost.calls == 1 ? "" : "s");
	putchar('\n');
	free(self);
	free(total);
	free(name);
}

static void put_function(const struct columns *columns, const struct listed_function *function,
			 size_t most_parts)
{
	const struct listing *listing = columns->listing;
	const char *file = NULL;
	double hottest = 0;

	EACH(position, function->lines)
		if (AT(listing->lines, *position)->cost.total.all > hottest)
			hottest = AT(listing->lines, *position)->cost.total.all;
	put_heading(columns, function);
	for (size_t i = 0; i < function->parts.count && i < most_parts; i++) {
		const struct part *part = AT(function->parts, i);
		const struct listed_line *first = AT(listing->lines, *AT(part->lines, 0));
		const char *next_file = first->line.file;

		putchar('\n');
		if (next_file && next_file != file) {
			put_text(stdout, file = next_file);
			if (first->found_at) {
				fputs(", read from ", stdout);
				put_text(stdout, first->found_at);
			}
			putchar('\n');
		}
		if (i == 0)
			put_titles(columns);
		EACH(position, part->lines) {
			const struct listed_line *line = AT(listing->lines, *position);

			put_line(columns, line, hottest > 0 && line->cost.total.all == hottest);
		}
	}
	if (function->parts.count > most_parts)
		printf("\n... and %zu more; --all shows them\n",
		       function->parts.count - most_parts);
}

void listing_print_text(const struct listing *listing, size_t most_parts)
{
	const struct profile *profile = listing->profile;
	struct columns columns = { .listing = listing,
				   .has_total = !profile->is_plain,
				   .has_waiting = profile->has_waiting,
				   .has_calls = profile->arcs.count > 0 };

	EACH(function, listing->functions) {
		const struct time total = function->cost.total;

		columns.has_kernel = kernel_time_is_shown(time_in_kernel(total), total);
		columns.has_faults = kernel_time_is_shown(time_in_faults(total), total);
		columns.has_waits = function->cost.waited + function->cost.held > 0;
		if (function > listing->functions.items)
			putchar('\n');
		put_function(&columns, function, most_parts);
	}
}
