/* One sample's call stack, cut to what the settings need. */
#ifndef PROFIL_SAMPLE_TRACE_H
#define PROFIL_SAMPLE_TRACE_H

#include "format/detail.h"
#include "profil/unwind/unwind.h"

enum { DEEPEST_TRACE = 512 };

enum trace_kind {
	TRACE_PROGRAM,
	TRACE_CUT_SHORT, /* the program's too, but callers that were wanted are missing */
	TRACE_PROFILER,
	TRACE_PAUSED,
	TRACE_KINDS
};

struct trace {
	enum trace_kind kind;
	enum cpu_mode mode;
	int64_t taken_at;  /* for a detail file */
	uintptr_t charged; /* where it counts in gmon.out; see format/charge.h */
	size_t depth;
	uintptr_t addresses[DEEPEST_TRACE]; /* innermost first */
};

/*
 * Marks a wrapper whose own time is its caller's and not the profiler's: a loop that waits for the
 * clock to pass a deadline would take as long without it.
 */
#define TRACE_AS_CALLER __attribute__((section("libgmon_as_caller")))

/* Whether PC is in the runtime or in a stub.  Signal-safe. */
bool trace_is_profiler(struct peek *peek, uintptr_t pc);

/*
 * Walk from the start of UNWIND: the whole stack for a detail file, else only as far as the frame
 * that is charged.  Signal-safe, without locks.
 */
void trace_take(struct trace *trace, struct unwind *unwind, bool paused);

#endif
