/*
 * Where a patched module's calls to other files lead.  Their arcs end at the callee that the plan
 * gives each import, and the detail file says which function that stands for.
 *
 * All but the first are signal-safe, and need the profile lock.
 */
#ifndef FEATURES_PATCH_IMPORTS_H
#define FEATURES_PATCH_IMPORTS_H

#include "base/process/modules.h"
#include "features/patch/patched.h"

/* What is known of the import at the same position. */
struct import_state {
	place target; /* or 0 */
	bool is_called;
};

/* Learn which functions the runtime's wrappers stand in front of.  May call malloc(). */
void imports_start(void);

/* If CALLEE stands for an import, note that it has been called.  Returns whether it does. */
bool imports_note_call(uintptr_t callee);

/* Find the targets of those that have been called.  This may add to the module map. */
void imports_resolve(void);

/* The same for all that a dlclose() may unload, since destructors have yet to make their calls. */
void imports_resolve_before_unload(void);

#endif
