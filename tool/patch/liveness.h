/* What a stub need not save, because the code after it overwrites it before any use. */
#ifndef TOOL_PATCH_LIVENESS_H
#define TOOL_PATCH_LIVENESS_H

#include "tool/patch/code.h"

/* A set has a bit for each register, by its number in an instruction, and one for the flags. */
enum { LIVENESS_FLAGS = 1 << 16 };

/* What is proven to be dead at ADDRESS.  It assumes no calling convention. */
unsigned liveness_dead_at(const struct code *code, uint64_t address);

/*
 * Whether the instruction at ADDRESS loads a register that is then only called or jumped to, on
 * every path.  The program cannot tell if that gets another address.
 */
bool liveness_is_only_called(const struct code *code, uint64_t address);

#endif
