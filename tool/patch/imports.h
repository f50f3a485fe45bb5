/*
 * Calls to other files' functions, which go through a slot of the GOT.  They are counted where they
 * are made, since the callee's file may not be patched.
 */
#ifndef TOOL_PATCH_IMPORTS_H
#define TOOL_PATCH_IMPORTS_H

#include "tool/patch/image.h"
#include "tool/patch/instruction.h"

/* Fill in the slots of CODE and their PLT stubs, before its instructions are surveyed. */
void imports_find(struct code *code);

/* The position of the slot that INSTRUCTION names, or whose PLT stub it branches to; or NONE. */
uint32_t imports_slot_of(const struct code *code, const struct instruction *instruction);

/* Fill in the use and the callee of each branch to an import. */
void imports_choose(struct code *code);

struct plan_table imports_put_table(const struct code *code, struct image *image);

#endif
