/* The events of the scheduler log, on their way to whoever stores them.  Needs the lock. */
#ifndef PROFIL_SCHED_EVENTS_H
#define PROFIL_SCHED_EVENTS_H

#include <stddef.h>
#include <stdint.h>

#include "format/detail.h"

enum { MOST_EVENT_VALUES = POLLED_NUMBERS - EVENT_VALUES };

struct event {
	enum detail_event kind;
	uint32_t thread;  /* its id; 0 for the sampler */
	int64_t time;	  /* on the monotonic clock */
	const char *text; /* or NULL */
	size_t value_count;
	uint64_t values[MOST_EVENT_VALUES];
};

/* Hand every event from now on to STORE. */
void events_send_to(void (*store)(const struct event *event));

/* Drops EVENT if there is no store yet. */
void events_put(const struct event *event);

#endif
