/* Saying why a profile is empty or partial. */
#ifndef TOOL_EXPLAIN_H
#define TOOL_EXPLAIN_H

#include "tool/profile.h"

/* What the selected processes lost, and whether they were cut short. */
void explain_losses(const struct profile *profile);

/* That, and why there are few samples or no calls. */
void explain_profile(struct profile *profile);

#endif
