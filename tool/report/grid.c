#include "tool/report/grid.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "tool/util/escape.h"

enum { USUAL_WIDTH = 100, GAP = 2, ROOM_FOR_NAMES = 22 };

void grid_add_column(struct grid *grid, const char *heading, enum column_style style)
{
	PUSH(grid->columns, (struct column){ heading, style });
}

void grid_put(struct grid *grid, char *text)
{
	PUSH(grid->cells, text ? text : copy_string(NULL, 0));
}

void grid_put_count(struct grid *grid, uint64_t count)
{
	grid_put(grid, count ? format_string("%" PRIu64, count) : NULL);
}

void grid_start_section(struct grid *grid)
{
	PUSH(grid->section_rows, grid->cells.count / grid->columns.count);
}

int grid_page_width(void)
{
	const char *columns = getenv("COLUMNS");
	long asked = columns ? strtol(columns, NULL, 10) : 0;
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
		return size.ws_col;
	return asked > 0 && asked <= UINT16_MAX ? (int)asked : USUAL_WIDTH;
}

int grid_width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

struct layout {
	int width; /* 0 if the column is left out */
	int tail;  /* of that, from the ± on */
};

static int tail_of(const char *cell, enum column_style style)
{
	const char *sign = style < COLUMN_WORDS ? strstr(cell, "±") : NULL;

	return sign ? grid_width_of(sign) : 0;
}

static struct layout lay_out_column(const struct grid *grid, size_t position)
{
	const struct column *column = AT(grid->columns, position);
	struct layout layout = { 0 };
	int head = 0;

	for (size_t i = position; i < grid->cells.count; i += grid->columns.count) {
		int tail = tail_of(grid->cells.items[i], column->style);
		int width = grid_width_of(grid->cells.items[i]);

		head = MAX(head, tail ? width - tail : 0);
		layout.tail = MAX(layout.tail, tail);
		layout.width = MAX(layout.width, width);
	}
	if (layout.width > 0)
		layout.width =
			MAX(MAX(layout.width, head + layout.tail), grid_width_of(column->heading));
	return layout;
}

static struct layout *lay_out(const struct grid *grid)
{
	struct layout *layouts = allocate(grid->columns.count, sizeof *layouts);
	int needed = ROOM_FOR_NAMES;

	for (size_t i = 0; i + 1 < grid->columns.count; i++) {
		layouts[i] = lay_out_column(grid, i);
		needed += layouts[i].width ? layouts[i].width + GAP : 0;
	}
	for (size_t i = 0; i < grid->columns.count && needed > grid_page_width(); i++) {
		if (grid->columns.items[i].style == COLUMN_OPTIONAL && layouts[i].width) {
			needed -= layouts[i].width + GAP;
			layouts[i].width = 0;
		}
	}
	return layouts;
}

int grid_make_room(struct grid *grid, size_t position, int wanted)
{
	int room = grid_page_width();

	wanted = MIN(wanted, lay_out_column(grid, position).width);
	for (size_t i = 0; i < grid->columns.count; i++) {
		int width = i == position ? 0 : lay_out_column(grid, i).width;

		room -= width ? width + GAP : 0;
	}
	for (size_t i = 0; i < grid->columns.count; i++) {
		int width = lay_out_column(grid, i).width;

		if (AT(grid->columns, i)->style != COLUMN_OPTIONAL)
			continue;
		AT(grid->columns, i)->style = COLUMN_NUMBER;
		if (room >= wanted || width == 0)
			continue;
		room += width + GAP;
		for (size_t cell = i; cell < grid->cells.count; cell += grid->columns.count)
			**AT(grid->cells, cell) = '\0';
	}
	return room;
}

/* *OWED is the spaces that go before any more text, so that no line ends with them. */
static void put_cell(FILE *out, const char *cell, enum column_style style, struct layout layout,
		     int *owed)
{
	int spare = layout.width - grid_width_of(cell), tail = tail_of(cell, style);
	int after = style >= COLUMN_WORDS ? spare : tail ? layout.tail - tail : 0;

	if (layout.width == 0)
		return;
	*owed += spare - after;
	if (*cell) {
		fprintf(out, "%*s", *owed, "");
		put_text(out, cell);
		*owed = 0;
	}
	*owed += after + GAP;
}

static void print_headings(const struct grid *grid, const struct layout *layouts)
{
	const char *last = LAST(grid->columns)->heading;
	char *line = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&line, &size));
	int owed = 0;

	for (size_t i = 0; i < grid->columns.count; i++)
		put_cell(out, grid->columns.items[i].heading, grid->columns.items[i].style,
			 layouts[i], &owed);
	fprintf(out, "%*s%s", *last ? owed : 0, "", last);
	print_heading(allocated(fclose(out) == 0 ? line : NULL));
	free(line);
}

static void free_grid(struct grid *grid)
{
	free(grid->columns.items);
	strings_free(&grid->cells);
	free(grid->section_rows.items);
	*grid = (struct grid){ 0 };
}

void grid_print(struct grid *grid)
{
	struct layout *layouts = lay_out(grid);
	size_t columns = grid->columns.count, sections = 0;

	print_headings(grid, layouts);
	for (size_t row = 0; row < grid->cells.count / columns; row++) {
		char *const *cells = &grid->cells.items[row * columns];
		bool starts_section = sections < grid->section_rows.count &&
				      grid->section_rows.items[sections] == row;
		int owed = 0;

		sections += starts_section;
		if (starts_section && row > 0)
			putchar('\n');
		for (size_t i = 0; i < columns; i++)
			put_cell(stdout, cells[i], grid->columns.items[i].style, layouts[i], &owed);
		printf("%*s", *cells[columns - 1] ? owed : 0, "");
		if (starts_section) {
			print_heading(cells[columns - 1]);
		} else {
			put_text(stdout, cells[columns - 1]);
			putchar('\n');
		}
	}
	free(layouts);
	free_grid(grid);
}

char *grid_markdown_code(const char *text)
{
	char *code = NULL;
	size_t size;
	FILE *out = allocated(open_memstream(&code, &size));

	fputc('`', out);
	put_field(out, text, "`");
	fputc('`', out);
	return allocated(fclose(out) == 0 ? code : NULL);
}

/* A bar ends a cell even inside a code span, unless it is escaped. */
static void print_markdown_cell(const char *cell, enum column_style style)
{
	char *text = style == COLUMN_NAME && *cell ? grid_markdown_code(cell) : as_text(cell);

	putchar(' ');
	for (const char *at = text; *at; at++)
		printf(*at == '|' ? "\\%c" : "%c", *at);
	fputs(" |", stdout);
	free(text);
}

void grid_print_markdown(struct grid *grid)
{
	size_t columns = grid->columns.count;
	bool *is_shown = allocate(columns, sizeof *is_shown);

	putchar('|');
	for (size_t i = 0; i < columns; i++)
		if ((is_shown[i] = lay_out_column(grid, i).width > 0))
			print_markdown_cell(grid->columns.items[i].heading, COLUMN_WORDS);
	fputs("\n|", stdout);
	for (size_t i = 0; i < columns; i++)
		if (is_shown[i])
			fputs(grid->columns.items[i].style < COLUMN_WORDS ? "---:|" : "---|",
			      stdout);
	for (size_t row = 0; row < grid->cells.count; row += columns) {
		fputs("\n|", stdout);
		for (size_t i = 0; i < columns; i++)
			if (is_shown[i])
				print_markdown_cell(grid->cells.items[row + i],
						    grid->columns.items[i].style);
	}
	putchar('\n');
	free(is_shown);
	free_grid(grid);
}

/* TEXT as a terminal is to show it, with a newline for each space at which it is broken. */
static char *break_lines(const char *text)
{
	char *broken = as_text(text);
	int room = grid_page_width(), used = 0;

	for (char *rest = broken, *word; (word = strsep(&rest, " "));) {
		bool fits = used == 0 || used + 1 + grid_width_of(word) <= room;

		used = (fits && used > 0 ? used + 1 : 0) + grid_width_of(word);
		if (word > broken)
			word[-1] = fits ? ' ' : '\n';
	}
	return broken;
}

void grid_print_paragraph(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *text = format_list(format, arguments), *broken = break_lines(text);

	va_end(arguments);
	puts(broken);
	free(broken);
	free(text);
}

void grid_print_paragraphs(string_list texts)
{
	EACH(text, texts)
		grid_print_paragraph("%s", *text);
	strings_free(&texts);
}

int grid_paragraph_lines(const char *text)
{
	char *broken = break_lines(text);
	int lines = 1;

	for (const char *at = broken; *at; at++)
		lines += *at == '\n';
	free(broken);
	return lines;
}
