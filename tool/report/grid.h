/* Tables of text, whose columns are as wide as what they hold. */
#ifndef TOOL_REPORT_GRID_H
#define TOOL_REPORT_GRID_H

#include "tool/util/list.h"

enum column_style {
	COLUMN_NUMBER,	 /* to the right, lined up at the ± */
	COLUMN_OPTIONAL, /* the same, but left out if the last column would have too little room */
	COLUMN_WORDS,	 /* to the left */
	COLUMN_NAME,	 /* the same, for text from the profile */
};

struct column {
	const char *heading;
	enum column_style style;
};

/* All zeros is an empty one.  A column whose cells are all empty is not printed. */
struct grid {
	LIST(struct column) columns;
	string_list cells;
	LIST(size_t) section_rows;
};

void grid_add_column(struct grid *grid, const char *heading, enum column_style style);

/* Fill the next cell, row by row.  This takes TEXT, which is allocated, or NULL for none. */
void grid_put(struct grid *grid, char *text);

/* COUNT in digits, or nothing if it is 0. */
void grid_put_count(struct grid *grid, uint64_t count);

/* The next row comes after an empty line, and has its last cell in bold. */
void grid_start_section(struct grid *grid);

/*
 * Leave out optional columns until the one at POSITION has room for its cells, or for WANTED
 * characters.  Returns the room that it has.
 */
int grid_make_room(struct grid *grid, size_t position, int wanted);

/* Each prints GRID on standard output and frees it. */
void grid_print(struct grid *grid);
void grid_print_markdown(struct grid *grid);

/* TEXT as a Markdown code span, in which nothing is markup.  Allocated. */
char *grid_markdown_code(const char *text);

/* Print a sentence or several, broken into lines that fit. */
void grid_print_paragraph(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for each of TEXTS, which this frees. */
void grid_print_paragraphs(string_list texts);

/* How many lines that takes for TEXT. */
int grid_paragraph_lines(const char *text);

/* The terminal's width; for a file or a pipe, $COLUMNS or else 100. */
int grid_page_width(void);

/* In characters of UTF-8. */
int grid_width_of(const char *text);

#endif
