/*
 * Choosing what to patch.  A direct branch with a 32-bit distance is led to a stub, which displaces
 * nothing.  Only a function that has some other way in gets a jump at its entry as well.
 */
#ifndef TOOL_PATCH_CHOOSE_H
#define TOOL_PATCH_CHOOSE_H

#include "tool/patch/code.h"

/* Fill in the use of each branch of a surveyed CODE, and each function's entry or obstacle. */
void choose_patches(struct code *code);

#endif
