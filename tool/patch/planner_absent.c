/* The planner of a gmon that has no decoder. */
#include "tool/patch/planner.h"

#ifdef __x86_64__
#define REFUSAL "this gmon was built without Zydis, so it needs -fpatchable-function-entry=5"
#else
#define REFUSAL "on this CPU it would have to be built with -fpatchable-function-entry=1"
#endif

void planner_run(Elf *elf, bool only_imports, struct plan_header *header, FILE *body)
{
	(void)elf, (void)only_imports, (void)body;
	snprintf(header->refusal, sizeof header->refusal, REFUSAL);
}
