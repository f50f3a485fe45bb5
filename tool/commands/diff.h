/* What gmon compare takes from gmon diff. */
#ifndef TOOL_COMMANDS_DIFF_H
#define TOOL_COMMANDS_DIFF_H

#include "tool/diff/diff.h"
#include "tool/util/command.h"

extern const struct flag diff_flags[];

/* The comparison that those have asked for, with no runs yet.  Misuse is blamed on COMMAND. */
struct comparison *diff_from_flags(const struct command *command);

/* Load, judge and print it.  Returns the exit status. */
int diff_show(void);

#endif
