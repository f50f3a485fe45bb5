/*
 * When A calls B and B jumps to C, the hook in C sees A's return address and records A calling C.
 * The call instruction gives it away, since it names B.
 */
#ifndef TOOL_MODEL_TAIL_CALLS_H
#define TOOL_MODEL_TAIL_CALLS_H

#include "tool/model/profile.h"

/* Give such arcs to their true callers.  Needs profile_name_functions(). */
void tail_calls_credit(struct profile *profile);

#endif
