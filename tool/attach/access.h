/* What a user should know before a process is sampled from outside. */
#ifndef TOOL_ATTACH_ACCESS_H
#define TOOL_ATTACH_ACCESS_H

#include <sys/types.h>

/* The process that has the process or thread ID.  Fails with the cause if it cannot be sampled. */
pid_t access_check(pid_t id);

/* The directory that it is recording into under libgmon, allocated; or NULL. */
char *access_recording_directory(pid_t pid);

#endif
