/* Writing the stubs.  Each leaves the registers, the flags and the red zone as the program needs.
 */
#ifndef TOOL_PATCH_STUBS_H
#define TOOL_PATCH_STUBS_H

#include "tool/patch/writer.h"

/* Carry out what choose_patches() has decided for CODE. */
void stubs_write(struct stubs *stubs, struct code *code);
void stubs_free(struct stubs *stubs);

#endif
