/* The rows of a flat profile: one for each function, or for each source line. */
#ifndef TOOL_MODEL_TABLE_H
#define TOOL_MODEL_TABLE_H

#include "tool/model/summary.h"

struct row {
	uint32_t function;
	const char *name;
	const struct module *module;
	const char *file; /* NULL unless by line, and known */
	int line;
	struct figures figures;
};

/* Most self time first. */
typedef LIST(struct row) row_list;

/* MODULES is as in a selection, and is tried on each module's name and path. */
row_list table_by_function(const struct profile *profile, const struct summary *summary,
			   const char *modules);

/* Rows have self time, and the calls that were made from the line. */
row_list table_by_line(struct profile *profile, const char *modules);

/* Drop the rows of functions that PATTERNS, as in a selection, does not take. */
void table_keep_functions(row_list *rows, const char *patterns);

#endif
