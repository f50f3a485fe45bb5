/* Functions whose calls --count has counted at their callers, since their own file is not patched.
 */
#ifndef TOOL_MODEL_IMPORTS_H
#define TOOL_MODEL_IMPORTS_H

#include "tool/model/profile.h"

/* Mark them, once the arcs have their functions, and give them the names that their callers use. */
void imports_name_functions(struct profile *profile);

/* Whether the run counted such calls. */
bool imports_are_counted(const struct profile *profile);

/* Drop those calls, before the functions are named. */
void imports_drop(struct profile *profile);

#endif
