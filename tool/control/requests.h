/* Asking the processes that record into a directory to do something; see format/control.h. */
#ifndef TOOL_CONTROL_REQUESTS_H
#define TOOL_CONTROL_REQUESTS_H

#include "tool/control/listeners.h"

struct request {
	enum control_command command;
	bool is_for_all; /* even for processes that were not found, or start later */
	/* How many seconds to wait for one that is known to be unable to answer, and for others. */
	double short_patience, long_patience;
};

/* Returns the descriptor of the file of requests.  Closing it lets the next asker in. */
int requests_open(const struct listeners *listeners);

/* Make REQUEST, and leave the outcome in each listener's state. */
void requests_make(int fd, struct listeners *listeners, struct request request);

/* For gmon run.  With the file there, no process has to make one of its own. */
void requests_prepare(const char *directory);
void requests_remove_if_unused(const char *directory);

#endif
