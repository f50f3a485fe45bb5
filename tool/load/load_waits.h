/* Reading a detail file's waits for other threads.  Each returns NULL, or what is wrong. */
#ifndef TOOL_LOAD_LOAD_WAITS_H
#define TOOL_LOAD_LOAD_WAITS_H

#include "tool/load/loader.h"

const char *waits_add_item(struct loader *loader, const struct detail_item *item);

/* COUNTED, which is of SLICE, has a kind of COUNTER_WAITED or COUNTER_WAITS. */
const char *waits_add_amount(struct loader *loader, const struct detail_item *slice,
			     const struct counted *counted);

#endif
