/*
 * What the wrappers of GCC's and LLVM's OpenMP runtimes share.  Those runtimes wait without calling
 * libc.  See doc/design/waits.md.
 */
#ifndef WAITS_OPENMP_H
#define WAITS_OPENMP_H

#include <stdarg.h>

#include "waits/openmp_runtime.h"

/* The arguments that come in registers.  Those that a function does not have are passed on unread.
 */
#define WORDS long a, long b, long c, long d, long e, long f
#define PASSED a, b, c, d, e, f
typedef long entry_point(WORDS);

/*
 * For those that may have more.  A function may write to the places of its named arguments, which
 * are the caller's own variables if it has passed fewer.  So the wrapper is variadic, and copies
 * them.
 */
struct more_words {
	long at[5];
};

#define MORE_WORDS()                                                                               \
	({                                                                                         \
		struct more_words copy;                                                            \
		va_list rest;                                                                      \
                                                                                                   \
		va_start(rest, f);                                                                 \
		for (size_t i = 0; i < sizeof copy.at / sizeof *copy.at; i++)                      \
			copy.at[i] = va_arg(rest, long);                                           \
		va_end(rest);                                                                      \
		copy;                                                                              \
	})

static inline long call_with_more(entry_point *next, WORDS, struct more_words more)
{
	typedef long longer(WORDS, long, long, long, long, long);

	return ((longer *)(void *)next)(PASSED, more.at[0], more.at[1], more.at[2], more.at[3],
					more.at[4]);
}

/* What a thread is running: the body of a region or of a task.  Each body has its own copy. */
struct openmp_scope {
	const void *body;
	const void *team;  /* only an address, on the stack of the thread that began the region */
	int level;	   /* of nesting, as the runtime gave it for TEAM */
	uint64_t children; /* a bit for the function of each task that it has deferred */
	const void *last_task; /* the function of the last one that it has run */

	/* For the team.  A task that the runtime runs meanwhile pauses it. */
	bool is_waiting;
	struct wait_call wait;
	struct kept_stack stack;
};

extern THREAD_LOCAL struct openmp_scope scope HIDDEN;

/* A body that ends by jumping to a wrapper seems to have called it from this library. */
static inline const void *true_caller(const void *caller)
{
	return (const char *)caller >= library.text_start &&
			       (const char *)caller < library.text_end && scope.body
		       ? scope.body
		       : caller;
}

#define RUNTIME(name) OPENMP_NEXT(entry_point, name, true_caller(CALLER), .body = scope.body)

static inline struct wait_call openmp_call(enum wait_type kind, const void *object,
					   const void *caller)
{
	return (struct wait_call){ kind, object, .caller = true_caller(caller),
				   .is_after_caller = true_caller(caller) != caller };
}

/*
 * Call these around RUNTIME, an entry point, for a wait of the team's.  The first returns false if
 * the runtime has called itself, and the second is then left out.
 */
bool team_wait_begin(const void *runtime, struct wait_call call) HIDDEN;
void team_wait_end(enum wait_outcome outcome) HIDDEN;

/* A wrapper that waits in CALL.  That may use the runtime's function, and OUTCOME its result. */
#define TEAM_WAIT(name, call, outcome)                                                             \
	WRAPPER(long, name, WORDS, ...)                                                            \
	{                                                                                          \
		entry_point *next = RUNTIME(name);                                                 \
		bool is_outermost = team_wait_begin(next, call);                                   \
		long result = call_with_more(next, PASSED, MORE_WORDS());                          \
                                                                                                   \
		if (is_outermost)                                                                  \
			team_wait_end(outcome);                                                    \
		return result;                                                                     \
	}

/* Tell those that wait for the team of something that may end their waits. */
static inline void team_progress(struct wait_call call)
{
	if (scope.team && !is_in_openmp && has_waiters(scope.team))
		library.recorder->progress(&call);
}

#endif
