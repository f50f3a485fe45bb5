/* Calls that --count has counted where they are made; see features/patch/imports.h. */
#ifndef TOOL_LOAD_LOAD_IMPORTS_H
#define TOOL_LOAD_LOAD_IMPORTS_H

#include "tool/load/loader.h"

/* ITEM is of type DETAIL_IMPORT.  Returns what is wrong with it, or NULL. */
const char *imports_add_item(struct loader *loader, const struct detail_item *item);

/* If ARC ends at an import, lead it to that import's target. */
void imports_follow(const struct loader *loader, struct arc *arc);

/* Of the arcs from FIRST on, drop those of imports whose targets have counted the same calls. */
void imports_end_file(struct loader *loader, size_t first);

#endif
