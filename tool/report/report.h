/* The parts of gmon report. */
#ifndef TOOL_REPORT_REPORT_H
#define TOOL_REPORT_REPORT_H

#include "tool/model/table.h"

/* The selected processes' clocks, summed, in seconds. */
struct balance {
	double cpu, sampled, profiler, paused, unexplained;
};

struct report {
	struct profile profile;
	struct summary summary;
	row_list rows;
	struct balance balance;

	size_t limit; /* of rows, as text */
	bool by_line, is_by_thread, is_by_function;
	bool with_arcs; /* in JSON */
};

void report_print_text(const struct report *report);
void report_print_json(const struct report *report);
void report_print_difference(const struct report *before, const struct report *after, bool as_json);

#endif
