/* Lengths of time, as people type them. */
#ifndef TOOL_UTIL_DURATION_H
#define TOOL_UTIL_DURATION_H

#include "tool/util/command.h"

/*
 * TYPED, the argument of --FLAG, in seconds: 1.5 or 1,5; 200ms, 2 min, 1h30m; 1:30 or 1:02:30.
 * Anything else is a misuse of COMMAND, which may be NULL.
 */
double duration_read(const struct command *command, const char *flag, const char *typed,
		     bool may_be_negative);

#endif
