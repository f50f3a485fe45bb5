/* Choosing the code to patch for the functions that are to be timed, and refusing what is unsafe.
 */
#ifndef TOOL_PATCH_TIMING_H
#define TOOL_PATCH_TIMING_H

#include "tool/patch/code.h"
#include "tool/patch/request.h"

/* Before choose_patches(): set TIMED_AS in a surveyed CODE's pieces, or an obstacle in REQUEST. */
void timing_mark(struct code *code, struct plan_request *request);

/* After it: give up each function of which some calls would be missed. */
void timing_settle(struct code *code, struct plan_request *request);

#endif
