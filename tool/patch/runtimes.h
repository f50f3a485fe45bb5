/*
 * Code that must be left alone, since its runtime manages its own stacks or inspects its addresses.
 */
#ifndef TOOL_PATCH_RUNTIMES_H
#define TOOL_PATCH_RUNTIMES_H

#include "tool/patch/code.h"

/* Why CODE is such, or NULL. */
const char *runtimes_refusal(const struct code *code);

/* Whether it holds a runtime that needs its calls to return straight to it. */
bool runtimes_know_returns(const struct code *code);

#endif
