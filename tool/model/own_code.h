/*
 * Which part of a stack is the program's own.  The rest is the platform: libc, the language's
 * standard library (its inlined code too), OpenMP's runtime and libgmon.  Other libraries count as
 * the program's.
 */
#ifndef TOOL_MODEL_OWN_CODE_H
#define TOOL_MODEL_OWN_CODE_H

#include "tool/model/naming.h"

/* What has been learned of a profile's functions.  Start with { profile }. */
struct own_code {
	struct profile *profile;
	LIST(uint8_t) verdicts; /* by function */
	level_list levels;
};

/* Where a stack leaves the program's own code. */
struct own_call {
	uint32_t function; /* NONE if the whole stack is the platform's */
	struct line line;  /* of FUNCTION; its file is NULL without -g */
	uint32_t callee;   /* what it called, past inlined code; NONE if it was running itself */
};

#define OWN_CALL_START ((struct own_call){ .function = NONE, .callee = NONE })

bool own_code_has(struct own_code *code, uint32_t function);

/*
 * The innermost function of the program's own in the stack that ends at FRAME.  As in the report,
 * the program's code that was inlined into more of it is its host's, unless --inline was given.
 * Without any, the callee is the innermost function that has a public name.
 *
 * Needs summary_resolve().  This may add functions after those that a summary knows.
 */
struct own_call own_code_find(struct own_code *code, uint32_t frame);

/*
 * The same for a stack that is not in the profile's frames.  Begin with OWN_CALL_START, and pass
 * each place, the innermost first, until this returns true.  AT's function need not be set.
 */
bool own_code_step(struct own_code *code, struct location at, struct own_call *call);

void own_code_free(struct own_code *code);

#endif
