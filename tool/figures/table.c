#include "tool/figures/table.h"

#include <string.h>

#include "tool/model/selection.h"
#include "tool/util/say.h"

static int compare_rows(const void *left_item, const void *right_item)
{
	const struct row *left = left_item, *right = right_item;
	int order = ORDER(right->weight, left->weight);

	order = order ? order : ORDER(right->figures.self.all, left->figures.self.all);
	order = order ? order : ORDER(right->figures.total.all, left->figures.total.all);
	order = order ? order : ORDER(right->figures.calls, left->figures.calls);
	order = order ? order : strcmp(left->name, right->name);
	order = order ? order : ORDER(left->line, right->line);
	return order ? order : strcmp(left->display, right->display);
}

static int compare_names(const void *left_item, const void *right_item)
{
	const struct row *left = left_item, *right = right_item;
	int order = strcmp(left->display, right->display);

	return order ? order : ORDER(left->line, right->line);
}

void table_weigh(row_list *rows, enum sort_key key)
{
	EACH(row, *rows) {
		const struct figures *figures = &row->figures;

		if (key == SORT_PER_CALL)
			row->weight =
				time_has_per_call(figures->total, figures->calls)
					? time_in_calls(figures->total).all / (double)figures->calls
					: -1;
		else if (key == SORT_CALLS)
			row->weight = (double)figures->calls;
		else
			row->weight = key == SORT_TOTAL ? figures->total.all : figures->self.all;
	}
}

void table_sort(row_list *rows, enum sort_key key)
{
	SORT(*rows, key == SORT_NAME ? compare_names : compare_rows);
}

/* "libz" takes libz.so.1, as people expect. */
static bool takes_module(const char *patterns, const struct module *module)
{
	char *stem = copy_string(module->name, strcspn(module->name, "."));
	bool takes = selection_takes(patterns, module->name, 0) ||
		     selection_takes(patterns, module->path, 0) ||
		     selection_takes(patterns, stem, 0);

	free(stem);
	return takes;
}

bool *table_take_modules(const struct profile *profile, const char *modules)
{
	bool *is_taken = allocate(profile->modules.count, sizeof *is_taken), takes_any = false;

	for (size_t i = 0; i < profile->modules.count; i++)
		takes_any |= is_taken[i] = takes_module(modules, &profile->modules.items[i]);
	if (!takes_any)
		fail("no module matches '%s'; 'gmon dump' lists them", modules);
	return is_taken;
}

/* Keep the rows that have something to show and are in MODULES, in order. */
static row_list finish(const struct profile *profile, row_list rows, const char *modules)
{
	bool *is_taken = table_take_modules(profile, modules);

	KEEP(row, rows,
	     is_taken[row->module - profile->modules.items] &&
		     (row->figures.total.all > 0 || row->figures.calls > 0));
	SORT(rows, compare_rows);
	free(is_taken);
	return rows;
}

struct row table_row_for(const struct profile *profile, uint32_t function)
{
	return (struct row){ .function = function,
			     .name = profile->functions.items[function].name,
			     .display = profile->functions.items[function].display,
			     .module = module_of(profile, function) };
}

row_list table_by_function(const struct profile *profile, const struct summary *summary,
			   const char *modules)
{
	row_list rows = { 0 };

	for (uint32_t i = 0; i < profile->functions.count; i++) {
		PUSH(rows, table_row_for(profile, i));
		LAST(rows)->figures = summary->functions[i];
	}
	return finish(profile, rows, modules);
}

struct lines {
	struct profile *profile;
	struct index files, places;
	row_list rows;
};

static struct figures *figures_at(struct lines *lines, struct location location)
{
	struct row row = table_row_for(lines->profile, location.function);

	row.file = binary_source(&lines->profile->modules.items[location.module].binary,
				 location.address, &row.line);

	uint64_t file = index_add_string(&lines->files, 0, row.file ? row.file : "");
	uint32_t position =
		index_add(&lines->places, location.function, file << 32 | (uint32_t)row.line);

	return &AT_OR_PUSH(lines->rows, position, row)->figures;
}

row_list table_by_line(struct profile *profile, const char *modules)
{
	struct lines lines = { .profile = profile };

	EACH(sample, profile->samples) {
		struct figures *figures =
			figures_at(&lines, profile->frames.items[sample->frame].at);

		time_add(&figures->self, time_of(sample));
		figures->total = figures->self;
	}
	EACH(arc, profile->arcs)
		figures_at(&lines, arc->caller)->calls += arc->count;
	index_free(&lines.files);
	index_free(&lines.places);
	return finish(profile, lines.rows, modules);
}
