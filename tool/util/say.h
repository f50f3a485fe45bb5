/* Lines on standard error, and the exit statuses. */
#ifndef TOOL_UTIL_SAY_H
#define TOOL_UTIL_SAY_H

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE };

#define LIKE_PRINTF __attribute__((format(printf, 1, 2)))

/* Print "gmon: " and one line, made safe for a terminal. */
void say(const char *format, ...) LIKE_PRINTF;

/* The same, then exit with STATUS_FAILED. */
_Noreturn void fail(const char *format, ...) LIKE_PRINTF;

#endif
