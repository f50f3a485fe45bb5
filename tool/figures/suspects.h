/* The functions that may have left a stack by a tail call, where nothing settles which did. */
#ifndef TOOL_FIGURES_SUSPECTS_H
#define TOOL_FIGURES_SUSPECTS_H

#include "tool/figures/call_sites.h"

/* List them for each frame of the profile.  ALL must have its arcs. */
void suspects_find(struct call_sites *all);

#endif
