/* Two runs side by side.  Functions are matched by name, since a rebuild moves them. */
#include "tool/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/util/escape.h"
#include "tool/util/json.h"

enum side { BEFORE, AFTER };

struct change {
	const struct row *row;
	struct figures figures[2];
};

struct comparison {
	struct index modules, names;
	LIST(struct change) changes;
};

static void add_side(struct comparison *comparison, const struct report *report, enum side side)
{
	EACH(row, report->rows) {
		/* So that ./app-old and ./app-new can be compared. */
		uint32_t module =
			index_add_string(&comparison->modules, 0,
					 row->module->is_executable ? "" : row->module->name);
		uint32_t position = index_add_string(&comparison->names, module, row->name);

		if (position == comparison->changes.count)
			PUSH(comparison->changes, (struct change){ 0 });

		struct change *change = &comparison->changes.items[position];

		change->row = row;
		change->figures[side].self.all += row->figures.self.all;
		change->figures[side].total.all += row->figures.total.all;
		change->figures[side].calls += row->figures.calls;
	}
}

static double self_change(const struct change *change)
{
	return change->figures[AFTER].self.all - change->figures[BEFORE].self.all;
}

static double total_change(const struct change *change)
{
	return change->figures[AFTER].total.all - change->figures[BEFORE].total.all;
}

static int64_t calls_change(const struct change *change)
{
	return (int64_t)(change->figures[AFTER].calls - change->figures[BEFORE].calls);
}

static int compare_changes(const void *left, const void *right)
{
	int order = ORDER(fabs(self_change(right)), fabs(self_change(left)));

	order = order ? order
		      : ORDER(fabs((double)calls_change(right)), fabs((double)calls_change(left)));
	order = order ? order : ORDER(fabs(total_change(right)), fabs(total_change(left)));
	return order ? order
		     : strcmp(((const struct change *)left)->row->name,
			      ((const struct change *)right)->row->name);
}

static void print_json(const struct comparison *comparison, bool has_totals)
{
	static const char *const keys[2][3] = {
		[BEFORE] = { "self_seconds_before", "total_seconds_before", "calls_before" },
		[AFTER] = { "self_seconds", "total_seconds", "calls" },
	};
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_open(&json, "functions", '[');
	EACH(change, comparison->changes) {
		json_open(&json, NULL, '{');
		json_text(&json, "name", change->row->name);
		json_text(&json, "module", change->row->module->path);
		for (enum side side = BEFORE; side <= AFTER; side++) {
			json_number(&json, keys[side][0], change->figures[side].self.all);
			if (has_totals)
				json_number(&json, keys[side][1], change->figures[side].total.all);
			else
				json_text(&json, keys[side][1], NULL);
			json_count(&json, keys[side][2], change->figures[side].calls);
		}
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static void print_text(const struct comparison *comparison, size_t limit, bool has_totals)
{
	print_heading("self s before     after    change  total change   calls change  function");
	for (size_t i = 0; i < comparison->changes.count && i < limit; i++) {
		const struct change *change = &comparison->changes.items[i];

		printf("%13.3f %9.3f %+9.3f ", change->figures[BEFORE].self.all,
		       change->figures[AFTER].self.all, self_change(change));
		if (has_totals)
			printf("%+13.3f ", total_change(change));
		else
			printf("%14s", "");
		printf("%+14" PRId64 "  ", calls_change(change));
		put_text(stdout, change->row->name);
		putchar('\n');
	}
	if (limit < comparison->changes.count)
		printf("... and %zu more; --all shows them\n", comparison->changes.count - limit);
}

void report_print_difference(const struct report *before, const struct report *after, bool as_json)
{
	struct comparison comparison = { 0 };
	bool has_totals = !before->profile.is_plain && !after->profile.is_plain;

	add_side(&comparison, before, BEFORE);
	add_side(&comparison, after, AFTER);
	SORT(comparison.changes, compare_changes);
	if (as_json) {
		print_json(&comparison, has_totals);
	} else {
		printf("Sampled time went from %.3f s to %.3f s, and calls from %" PRIu64
		       " to %" PRIu64 ".\n\n",
		       before->summary.time.all, after->summary.time.all, before->summary.calls,
		       after->summary.calls);
		print_text(&comparison, after->limit, has_totals);
	}
	index_free(&comparison.modules);
	index_free(&comparison.names);
	free(comparison.changes.items);
}
