/* From addresses to functions, inlined ones too. */
#ifndef TOOL_MODEL_NAMING_H
#define TOOL_MODEL_NAMING_H

#include "tool/model/module.h"

/* The function at ADDRESS in MODULE; added if it is new. */
uint32_t profile_function_at(struct profile *profile, uint32_t module, uint64_t address);

/* Add a function that has SYMBOL's names, without looking for its source. */
uint32_t profile_add_symbol(struct profile *profile, uint32_t module, const struct symbol *symbol);

/* Fill in the function of every frame and arc. */
void profile_name_functions(struct profile *profile);

/* A function, and the line of it that an address is on. */
struct level {
	uint32_t function;
	struct line line;
};

typedef LIST(struct level) level_list;

/* Set LEVELS to the functions that are inlined at AT, innermost first, and last the real one. */
void naming_levels(struct profile *profile, struct location at, level_list *levels);

/* The line of AT's own function that AT is on: for inlined code in it, the line of the call. */
struct line naming_line(struct profile *profile, struct location at);

/*
 * Call when all functions have been found.  With --inline, this gives each inlined function a frame
 * and the calls that it made, so frames are numbered anew.  It ends with display_tell_apart().
 */
void naming_finish(struct profile *profile);

struct inlined_share {
	double share;	     /* of a function's self time that is in code inlined into it */
	const char *largest; /* the display name of the inlined function with most, or NULL */
};

/* This may add functions after those that a summary knows. */
struct inlined_share naming_inlined_share(struct profile *profile, uint32_t function);

/* Once it is finished, give each source file by the path at which it is found, if it is. */
void naming_move_paths(struct profile *profile);

#endif
