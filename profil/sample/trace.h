/* One sample's call stack, cut to what the settings need. */
#ifndef PROFIL_TRACE_H
#define PROFIL_TRACE_H

#include "profil/unwind.h"

enum { DEEPEST_TRACE = 512 };

enum trace_kind {
	TRACE_PROGRAM,
	TRACE_PLT_STUB, /* the first address is in the executable, but belongs to its caller */
	TRACE_PROFILER,
	TRACE_PAUSED,
};

struct trace {
	enum trace_kind kind;
	int64_t taken_at; /* for the scheduler log */
	size_t depth;
	uintptr_t addresses[DEEPEST_TRACE]; /* innermost first */
};

/* Whether PC is in the runtime or in a stub.  Signal-safe. */
bool trace_is_profiler(struct peek *peek, uintptr_t pc);

/*
 * Walk from the start of UNWIND.  For a detail file that is the whole stack; else it is the first
 * frame and its nearest caller in the image.  Signal-safe, without locks.
 */
void trace_take(struct trace *trace, struct unwind *unwind, bool paused);

#endif
