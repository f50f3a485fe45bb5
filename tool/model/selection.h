/* Choosing threads, processes and the like by name. */
#ifndef TOOL_MODEL_SELECTION_H
#define TOOL_MODEL_SELECTION_H

#include "tool/model/range.h"

/* Each is NULL, or a list of names, shell patterns and ids with commas between. */
struct selection {
	const char *thread, *process;
	struct range_choice range;
};

#define SELECTION_FLAGS(selection)                                                                 \
	{ "thread", 't', "NAME|TID", "only these threads (patterns; commas between)",              \
	  &(selection).thread },                                                                   \
	{                                                                                          \
		"process", 'p', "NAME|PID", "only these processes", &(selection).process           \
	}

/* Whether PATTERNS, as in a selection, is NULL or takes NAME or ID.  An ID of 0 is none. */
bool selection_takes(const char *patterns, const char *name, uint64_t id);

/* Mark what SELECTION takes, and drop all other samples and arcs.  Fails if it takes nothing. */
void selection_apply(struct profile *profile, struct selection selection);

#endif
