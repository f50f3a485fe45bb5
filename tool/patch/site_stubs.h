/* The stubs of call sites, each with a counter of its own. */
#ifndef TOOL_PATCH_SITE_STUBS_H
#define TOOL_PATCH_SITE_STUBS_H

#include "tool/patch/writer.h"

/* Put one for each counted branch to TARGET, which is the writer's function or import. */
void site_stubs_put(struct writer *writer, uint64_t target);

#endif
