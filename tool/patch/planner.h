/* Making a plan; see format/plan.h.  Without Zydis, or on aarch64, it is always a refusal. */
#ifndef TOOL_PATCH_PLANNER_H
#define TOOL_PATCH_PLANNER_H

#include <libelf.h>
#include <stdio.h>

#include "format/plan.h"
#include "tool/patch/request.h"

/*
 * Fill in HEADER, which is zeros, but for its magic and checksum; and write the rest to BODY.  The
 * plan has only imports and timed functions if that is asked, or if the file was compiled with -pg.
 */
void planner_run(Elf *elf, struct plan_request *request, struct plan_header *header, FILE *body);

#endif
