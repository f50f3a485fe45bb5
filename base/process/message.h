/* Lines on standard error.  Signal-safe; all signals must be blocked. */
#ifndef BASE_PROCESS_MESSAGE_H
#define BASE_PROCESS_MESSAGE_H

#include "base/util/text.h"

/* Print "libgmon: " and one line, formatted as by text_add(). */
void message_say(const char *format, ...) TEXT_FORMAT(1);

/* The words for the result of a failed system call, -errno. */
const char *message_cause(int result);

/* Note which file standard error is now. */
void message_start(void);

/* Declare that the calling thread has a descriptor table of its own, without standard error. */
void message_from_private_table(void);

#endif
