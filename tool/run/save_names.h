/* Making a profile stand alone, by saving what it needs of its binaries. */
#ifndef TOOL_RUN_SAVE_NAMES_H
#define TOOL_RUN_SAVE_NAMES_H

#include "tool/model/profile.h"

/* Write the names that PROFILE needs, and its files if it has kept them, which makes a pack. */
void saved_write(FILE *out, struct profile *profile, bool with_text);

/*
 * At the end of a run, save the names for DETAIL_PATHS, which are in DIRECTORY, in a file beside
 * the first.  It changes the environment and may exit, so it wants a process of its own.
 * Returns what could not be named, and why.
 */
warning_list saved_write_beside(const char *directory, const string_list *detail_paths);

#endif
