/* What a plan is to do. */
#ifndef TOOL_PATCH_REQUEST_H
#define TOOL_PATCH_REQUEST_H

#include "format/plan.h"
#include "tool/util/list.h"

struct timed {
	uint64_t address;
	enum obstacle obstacle; /* why it will not be timed; the planner sets this */
};

struct plan_request {
	bool only_imports, only_timing;
	bool is_timing; /* in the process, if not in this file */
	LIST(struct timed) timed;
};

#endif
