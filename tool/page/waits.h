/* The waits for other threads in a profile's page. */
#ifndef TOOL_PAGE_WAITS_H
#define TOOL_PAGE_WAITS_H

#include "tool/model/profile.h"
#include "tool/util/json.h"

/* Write the member "waits", if they were recorded.  This may add functions to PROFILE. */
void page_put_waits(struct json *json, struct profile *profile);

#endif
