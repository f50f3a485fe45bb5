/* The subcommands, each in a file of its own. */
#ifndef TOOL_COMMANDS_COMMANDS_H
#define TOOL_COMMANDS_COMMANDS_H

#include "tool/util/command.h"

extern const struct command run_command, report_command, threads_command, sched_command,
	gprof_command, split_command, merge_command, dump_command, export_command, doctor_command;

/* A command that is not linked in is left out of the table. */
extern const struct command annotate_command __attribute__((weak)),
	diff_command __attribute__((weak)), pack_command __attribute__((weak));

#endif
