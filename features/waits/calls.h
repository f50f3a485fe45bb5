/* What the program's threads do when a wrapper calls the runtime: they log events.  Signal-safe. */
#ifndef FEATURES_WAITS_CALLS_H
#define FEATURES_WAITS_CALLS_H

#include "features/waits/logs.h"

extern struct waits_library WAITS_LIBRARY __attribute__((weak, visibility("default")));
extern const struct waits_recorder wait_calls_recorder;

/* In each thread's record, at this offset. */
extern size_t thread_waits_offset;

struct thread_waits {
	struct wait_log *log; /* from its first event on */
	uintptr_t handle;     /* its pthread_t */
	uint32_t last_sample; /* that frame */
};

static inline struct thread_waits *waits_of(const struct thread *thread)
{
	return (struct thread_waits *)((char *)thread + thread_waits_offset);
}

/* The clock of events, which takes no system call. */
int64_t wait_calls_clock(void);

/* Make releases of OBJECT, which may be NULL, take the slow path, instead of those before. */
void wait_calls_watch(atomic_uint **raised, const void *object);

#endif
