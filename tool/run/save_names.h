/* Making a profile stand alone, by saving what it needs of its binaries. */
#ifndef TOOL_RUN_SAVE_NAMES_H
#define TOOL_RUN_SAVE_NAMES_H

#include "tool/model/profile.h"

/* Write the names that PROFILE needs, and its files if it has kept them, which makes a pack. */
void saved_write(FILE *out, struct profile *profile, bool with_text);

/* At the end of a run, load PATHS.  It changes the environment and may exit, as may the next. */
void saved_load_run(struct profile *profile, const string_list *paths, bool will_save);

/* Save the names for that PROFILE in DIRECTORY, beside its first file, at DETAIL_PATH. */
void saved_write_beside(struct profile *profile, const char *directory, const char *detail_path);

#endif
