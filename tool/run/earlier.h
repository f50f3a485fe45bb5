/*
 * The two runs before this one.  A run needs its directory empty from the start, but whether it has
 * a profile is known only at its end.  So until then nothing is removed, and all can be put back.
 *
 * Only libgmon's files are moved or removed, so any directory is safe to name.
 */
#ifndef TOOL_RUN_EARLIER_H
#define TOOL_RUN_EARLIER_H

#include <stdbool.h>

bool earlier_holds_profile(const char *directory);

/*
 * Move the last run from DIRECTORY to DIRECTORY.old, and hide the one that was there.  If that
 * fails, it says why, undoes the moves and returns false.
 */
bool earlier_set_aside(const char *directory);

/* After that, remove the run that was moved, and give the hidden one its place again. */
void earlier_drop_last(const char *directory);

/* Whether DIRECTORY holds a run that was put back, with the record of the one that failed. */
bool earlier_is_back(const char *directory);

/*
 * If the new run has left a profile, remove the hidden one.  Or else, unless a profile MAY_COME
 * yet, undo the moves.  Returns whether a run was put back.
 */
bool earlier_settle(const char *directory, bool may_come);

#endif
