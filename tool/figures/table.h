/* The rows of a flat profile: one for each function, or for each source line. */
#ifndef TOOL_FIGURES_TABLE_H
#define TOOL_FIGURES_TABLE_H

#include "tool/figures/summary.h"

struct row {
	uint32_t function;
	const char *name, *display;
	const struct module *module;
	const char *file; /* NULL unless by line, and known */
	int line;
	struct figures figures;
	double weight; /* the heavier row comes first */
	bool is_wait;  /* it is for FUNCTION's waits in CALLEE, or with NONE in itself */
	uint32_t callee;
};

/* Most self time first. */
typedef LIST(struct row) row_list;

/* One with no figures yet. */
struct row table_row_for(const struct profile *profile, uint32_t function);

/* MODULES is as in a selection, and is tried on each module's name and path. */
row_list table_by_function(const struct profile *profile, const struct summary *summary,
			   const char *modules);

/* Rows have self time, and the calls that were made from the line. */
row_list table_by_line(struct profile *profile, const char *modules);

/* Whether MODULES takes each module; allocated.  Fails if it takes none. */
bool *table_take_modules(const struct profile *profile, const char *modules);

enum sort_key { SORT_SELF, SORT_TOTAL, SORT_CALLS, SORT_PER_CALL, SORT_NAME };

/* Set each row's weight from its figures. */
void table_weigh(row_list *rows, enum sort_key key);

/* By weight and then by self time; or for SORT_NAME, by name. */
void table_sort(row_list *rows, enum sort_key key);

#endif
