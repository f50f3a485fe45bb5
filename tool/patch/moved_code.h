/* The instructions that a jump at a function's entry has displaced. */
#ifndef TOOL_PATCH_MOVED_CODE_H
#define TOOL_PATCH_MOVED_CODE_H

#include "tool/patch/writer.h"

/* Put those of the writer's function, to run in its stub, and the way back. */
void moved_code_put(struct writer *writer);

#endif
