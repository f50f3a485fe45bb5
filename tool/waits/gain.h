/* How much shorter a run could be without the waits for one object; see doc/design/waits.md. */
#ifndef TOOL_WAITS_GAIN_H
#define TOOL_WAITS_GAIN_H

#include "tool/waits/waits.h"

/* Set each row's waking_seconds and gain_seconds, and the elapsed time and cores of WAITS. */
void waits_estimate_gains(struct waits *waits);

#endif
