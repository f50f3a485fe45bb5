/* The subcommands, each in a file of its own. */
#ifndef TOOL_COMMANDS_COMMANDS_H
#define TOOL_COMMANDS_COMMANDS_H

#include "tool/util/command.h"

extern const struct command run_command, attach_command, report_command, annotate_command,
	diff_command, threads_command, sched_command, doctor_command, pack_command, export_command,
	gprof_command, split_command, merge_command, dump_command, ctl_command, top_command,
	plan_command;

extern const struct command compare_command;
extern const struct command latency_command, waits_command;

extern const struct flag run_flags[];

/* What GMON_COUNT is to be, once those have been read; or NULL. */
const char *run_count_setting(void);

#endif
