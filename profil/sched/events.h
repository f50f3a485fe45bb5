/* The events of the scheduler log, on their way to whoever stores them.  Needs the lock. */
#ifndef PROFIL_EVENTS_H
#define PROFIL_EVENTS_H

#include <stddef.h>
#include <stdint.h>

/* The kinds and their values are the detail file's; see format/detail.h. */
enum event_kind {
	LOGGED_RUNS,
	LOGGED_PREEMPTED,
	LOGGED_BLOCKS,
	LOGGED_GAP,
	LOGGED_MARK,
	LOGGED_SAMPLE,
	LOGGED_RIVAL,
	LOGGED_POLL,
	LOGGED_RUNQUEUE,
};

enum { MOST_EVENT_VALUES = 6 };

struct event {
	enum event_kind kind;
	uint32_t thread;  /* its id; 0 for the sampler */
	int64_t time;	  /* on the monotonic clock */
	const char *text; /* or NULL */
	size_t value_count;
	uint64_t values[MOST_EVENT_VALUES];
};

/* Set by sched_log_start(). */
extern void (*events_put)(const struct event *event);

#endif
