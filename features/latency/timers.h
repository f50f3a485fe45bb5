/* What is timed: functions, and the labels of spans.  Signal-safe. */
#ifndef FEATURES_LATENCY_TIMERS_H
#define FEATURES_LATENCY_TIMERS_H

#include <stdatomic.h>

#include "base/process/modules.h"

enum { MOST_TIMERS = 4096, MOST_LABELS = 1024, LABEL_SIZE = 128 };

/* A fork child keeps these, as patched code holds their ids. */
struct timer {
	_Atomic int64_t slow_ns; /* a call that takes longer is among the slowest so far */
	_Atomic int64_t longest_ns;
	uint64_t quick_ns, quick_blocked_ns; /* the quickest that was split; the lock guards them */
	uintptr_t address;		     /* of the function; 0 for a label */
	place where;			     /* the same */
	const char *label;
};

/* By id, from 1 to timers_count(). */
extern struct timer timers[MOST_TIMERS];
uint32_t timers_count(void);

/* As timing_add_function(), but needs the lock. */
uint32_t timers_add_function(uintptr_t address);

/* LABEL's id, or 0 if it has none yet. */
uint32_t timers_find_label(const char *label);

/* The same, but it is added unless there are too many.  Needs the lock. */
uint32_t timers_add_label(const char *label);
bool timers_have_room_for_label(void);

/* Forget what they have learned of their calls.  Needs the lock. */
void timers_reset(void);

void timers_start_in_child(void);

#endif
