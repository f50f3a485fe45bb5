/* The names under which functions are shown. */
#ifndef TOOL_MODEL_DISPLAY_H
#define TOOL_MODEL_DISPLAY_H

#include "tool/model/profile.h"

/* Make each function's display name just long enough to differ from the others'. */
void display_tell_apart(struct profile *profile);

#endif
