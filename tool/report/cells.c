/* The texts that the report's tables have in common. */
#include "tool/report/report.h"

#include <inttypes.h>
#include <string.h>

#include "tool/figures/kernel_time.h"

char *cell_seconds(const struct report *report, struct time time)
{
	return interval_bounded_text(interval_text, time.all, report_error(report, time),
				     time.suspected);
}

char *cell_share(const struct report *report, struct time time)
{
	return interval_share_text(time.all, report_error(report, time), report->summary.time.all);
}

char *cell_calls(uint64_t calls, enum exactness exactness)
{
	if (calls == 0)
		return NULL;
	return format_string("%s%" PRIu64, exactness == CALLS_EXACT ? "" : "≥", calls);
}

char *cell_per_call(const struct report *report, struct time time, uint64_t calls)
{
	if (!time_has_per_call(time, calls))
		return NULL;
	time = time_in_calls(time);
	return interval_bounded_text(interval_duration_text, time.all / (double)calls,
				     time_error_per_call(time, report_error(report, time), calls),
				     time.suspected / (double)calls);
}

void cells_add_kernel_columns(struct grid *grid)
{
	grid_add_column(grid, "kernel", COLUMN_NUMBER);
	grid_add_column(grid, "faults", COLUMN_NUMBER);
}

void cells_put_kernel_time(struct grid *grid, const struct report *report, struct time time)
{
	struct time (*const parts[])(struct time) = { time_in_kernel, time_in_faults };
	const struct time whole = report->summary.time;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		struct time part = parts[i](time);
		double error = kernel_time_error(&report->profile, part, whole);

		grid_put(grid, !kernel_time_is_shown(parts[i](whole), whole) ? NULL
			       : time.without_mode > 0			     ? format_string("?")
			       : part.all > 0 ? interval_value_text(part.all, error, false)
					      : NULL);
	}
}

char *cell_name(const struct report *report, const char *before, uint32_t position)
{
	const struct function *function = AT(report->profile.functions, position);
	bool is_summed = position < report->function_count;
	const struct figures *figures =
		is_summed ? &report->summary.functions[position] : &(struct figures){ 0 };
	const struct module *home = module_of(&report->profile, position);
	const char *module = home->is_jit ? "JIT" : home->name;

	/* The main program goes without saying, and stripped code has its module in its name. */
	bool needs_module = function->module != NO_MODULE &&
			    function->module != report->main_program &&
			    strncmp(function->display, module, strlen(module)) != 0;

	return format_string("%s%s%s%s%s%s%s%s", before, function->display,
			     needs_module ? " (" : "", needs_module ? module : "",
			     needs_module ? ")" : "", function->is_inlined ? " [inlined]" : "",
			     is_summed && 2 * report->spinning.of_function[position] >
						     figures->self.all
				     ? " [waiting for others]"
				     : "",
			     figures->is_unreliable ? " [unreliable]" : "");
}
