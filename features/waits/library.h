/*
 * What libgmon-waits.so, which stands in front of the locks, shares with the runtime, which
 * records. The library defines the structure, and the runtime turns the feature on if it finds one.
 */
#ifndef FEATURES_WAITS_LIBRARY_H
#define FEATURES_WAITS_LIBRARY_H

#include <stdatomic.h>
#include <stdint.h>

#include "features/waits/held_locks.h"
#include "format/detail.h"

/* The number changes with anything in this file. */
#define WAITS_LIBRARY __libgmon_waits_4

enum wait_outcome {
	OUTCOME_SUCCESS,
	OUTCOME_TIMEOUT,
	OUTCOME_GAVE_UP, /* the same for a lock, whose next release names the holder */
	OUTCOME_FAILURE,
	OUTCOME_NO_WAIT, /* the call returned at once */
	OUTCOME_FOR_ALL, /* a barrier has opened, and the other threads will not say so */
	OUTCOME_LEFT,	 /* by a thread of a team, which may have had no need to wait */
};

enum wait_release {
	RELEASE_PLAIN,
	RELEASE_SHARED, /* by one of perhaps several readers */
	RELEASE_SIGNAL,
	RELEASE_BROADCAST,
};

/* Its object is an OpenMP team's, whose address the next team is apt to get. */
static inline bool wait_is_for_team(enum wait_type kind)
{
	return kind == WAIT_OPENMP_BARRIER || kind == WAIT_OPENMP_TASKS ||
	       kind == WAIT_OPENMP_ORDERED;
}

/* For a wait that goes on after a pause, when its stack is out of reach.  Zeros at first. */
struct kept_stack {
	const void *log;
	uint32_t frame;
};

struct wait_call {
	enum wait_type kind;
	const void *object;
	const void *mutex; /* of a condition */
	bool releases_contended_mutex;
	const void *caller;   /* the wrapper's return address, or the function below */
	bool is_after_caller; /* CALLER has returned, and counts as the innermost frame */
	bool has_deadline;
	bool is_shallow;	 /* only the innermost frame is wanted */
	uint64_t tasks;		 /* a bit for the function of each OpenMP task that can end it */
	struct kept_stack *kept; /* or NULL */
};

struct wait_event;

/* All are signal-safe, and leave errno alone. */
struct waits_recorder {
	/* If this returns true, end() follows, unless the thread is cancelled or jumps away. */
	bool (*begin)(const struct wait_call *call);
	void (*end)(enum wait_outcome outcome);

	/* The program initialises OBJECT. */
	void (*init)(enum wait_type kind, const void *object, const void *caller);

	/* Call before waking the waiters of OBJECT. */
	void (*wake)(enum wait_release how, const void *object, const void *caller);

	/* The same around an unlock, so that the stack is taken after it.  EVENT may be NULL. */
	struct wait_event *(*before_unlock)(enum wait_release how, const void *object,
					    const void *caller);
	void (*after_unlock)(struct wait_event *event, bool has_succeeded, const void *locked_at);

	/* In the OpenMP team that is CALL's object, one of its tasks has ended, or with none, a
	 * task has been made or the region cancelled. */
	void (*progress)(const struct wait_call *call);

	/* Keep the caller's frames from STACK on, for a held lock.  Returns whether it has. */
	bool (*copy_stack)(size_t number, const uintptr_t *stack);
};

/* Which int of a pthread_rwlock_t has its writer's tid.  glibc has renamed it, but never moved it.
 */
enum { RWLOCK_WRITER = 6 };

enum { WAITS_COUNTER_BITS = 12 };

struct waits_library {
	const char *text_start, *text_end;
	const struct held_locks *(*begin_thread)(void); /* returns the list of the caller */
	const struct waits_recorder *_Atomic recorder;	/* NULL until the runtime has started */
	atomic_uint unseen_tasks;			/* that found no free entry */
	/* How many threads wait for the objects that have each hash. */
	_Alignas(64) atomic_uint waiters[1 << WAITS_COUNTER_BITS];
};

static inline size_t waits_hash(const void *object)
{
	return (uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >> (64 - WAITS_COUNTER_BITS);
}

#endif
