/* The two forms of gmon sched's output. */
#ifndef TOOL_SCHED_PRINT_H
#define TOOL_SCHED_PRINT_H

#include "tool/sched/findings.h"

void sched_print_text(const finding_list *findings, size_t limit);
void sched_print_json(const finding_list *findings);

#endif
