/* Reading a detail file's items on timed calls. */
#ifndef TOOL_LOAD_LOAD_TIMED_H
#define TOOL_LOAD_LOAD_TIMED_H

#include "format/detail_read.h"
#include "tool/load/loader.h"

/* Returns what is wrong with ITEM, or NULL. */
const char *load_timed_item(struct loader *loader, const struct detail_item *item);

#endif
