/* Making a plan; see format/plan.h.  Without Zydis, or on aarch64, it is always a refusal. */
#ifndef TOOL_PATCH_PLANNER_H
#define TOOL_PATCH_PLANNER_H

#include <libelf.h>
#include <stdio.h>

#include "format/plan.h"

/* Fill in HEADER, which is zeros, but for its magic and checksum; and write the rest to BODY. */
void planner_run(Elf *elf, struct plan_header *header, FILE *body);

#endif
