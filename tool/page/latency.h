/* The timed calls in a profile's page. */
#ifndef TOOL_PAGE_LATENCY_H
#define TOOL_PAGE_LATENCY_H

#include "tool/model/profile.h"
#include "tool/util/json.h"

/* Write the members "lengthTitles" and "timings".  This may add functions to PROFILE. */
void page_put_latency(struct json *json, struct profile *profile);

#endif
