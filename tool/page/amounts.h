/* A page's samples and calls, by slice of time. */
#ifndef TOOL_PAGE_AMOUNTS_H
#define TOOL_PAGE_AMOUNTS_H

#include "tool/page/sites.h"

/* Write the members "frames", "samples", "arcs", "calls" and "slices".  Adds their sites. */
void amounts_put(struct json *json, struct sites *sites);

#endif
