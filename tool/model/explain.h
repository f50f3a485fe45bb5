/* Saying why a profile is empty or partial. */
#ifndef TOOL_MODEL_EXPLAIN_H
#define TOOL_MODEL_EXPLAIN_H

#include "tool/model/profile.h"

/* What the selected processes lost, and whether they were cut short. */
void explain_losses(const struct profile *profile);

/* That, and why there are few samples or no calls. */
void explain_profile(struct profile *profile);

#endif
