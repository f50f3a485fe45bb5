/* A library that is built without unwind tables.  Each function spins for ROUNDS in its own way. */
#include "subject.h"

#ifdef __clang__
#define EXPORTED __attribute__((noinline))
#else
#define EXPORTED __attribute__((noipa))
#endif

/* Calls nothing, so compilers give it no frame pointer even when asked for them. */
EXPORTED void bare_leaf(long rounds)
{
	idle_loop(rounds);
}

COUNTED void inner(long rounds)
{
	volatile long locals[9];

	locals[0] = rounds;
	idle_loop(locals[0] / 2);
	bare_leaf(locals[0] / 2);
	NO_TAIL_CALL();
}

EXPORTED void nested(long rounds)
{
	inner(rounds);
	NO_TAIL_CALL();
}

/* A signal mostly finds these in a prologue or an epilogue. */
EXPORTED void brief_calls(long rounds)
{
	REPEAT(rounds / 8)
		nested(0);
}

EXPORTED void calls_back(long rounds, void (*function)(long))
{
	function(rounds);
	NO_TAIL_CALL();
}
