/* A page's scheduler log. */
#ifndef TOOL_PAGE_SCHEDULE_H
#define TOOL_PAGE_SCHEDULE_H

#include "tool/sched/timeline.h"
#include "tool/util/json.h"

/* Write the member "schedule". */
void schedule_put(struct json *json, struct timeline *timeline);

#endif
