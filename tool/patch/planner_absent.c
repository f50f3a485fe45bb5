/* The planner of a gmon that has no decoder. */
#include "tool/patch/planner.h"

#ifdef __x86_64__
#define REFUSAL "this gmon was built without Zydis, so it needs -fpatchable-function-entry=5"
#else
#define REFUSAL "on this CPU it would have to be built with -fpatchable-function-entry=1"
#endif

void planner_run(Elf *elf, struct plan_request *request, struct plan_header *header, FILE *body)
{
	(void)elf, (void)body;
	snprintf(header->refusal, sizeof header->refusal, "%s",
		 !request->only_timing ? REFUSAL
				       : "that takes x86-64, and a gmon that was built with Zydis");
}
