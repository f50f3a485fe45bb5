/* Running gmon itself again and again, for gmon compare. */
#ifndef TOOL_RUN_SERIES_H
#define TOOL_RUN_SERIES_H

#include "tool/util/list.h"

/* Tells gmon run that its command is series_shell_command()'s, and so is not to be counted. */
#define SERIES_SHELL_VARIABLE "GMON_SERIES_SHELL"

/* From now on, note SIGINT, SIGTERM and SIGHUP, and pass them on to the child of the moment. */
void series_catch_signals(void);

/* The first of those that came, or 0. */
int series_signal(void);

/* Make WANTED, or if that is not empty the first of WANTED.2 and so on that is.  Allocated. */
char *series_make_directory(const char *wanted);

/* Remove a directory that was made in that one, with all that it holds. */
void series_remove(const char *directory);

/* The words of the command LINE; none if it needs a shell. */
string_list series_split_command(const char *line);

/* The words that have a shell run LINE.  COUNTING is what GMON_COUNT will be, or NULL. */
string_list series_shell_command(const char *line, const char *counting);

/* Call FUNCTION in a child with no input or output, and its errors in LOG.  Returns a wait status.
 */
int series_call(int (*function)(void *), void *argument, const char *log);

/* The same for gmon with WORDS, which begin with the subcommand. */
int series_run_gmon(const string_list *words, const char *log);

/* Copy the last lines of LOG to standard error. */
void series_show_log(const char *log);

#endif
