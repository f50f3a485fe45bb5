/* Saying why a profile is empty or partial.  gmon run, report and doctor all ask here. */
#ifndef TOOL_FIGURES_EXPLAIN_H
#define TOOL_FIGURES_EXPLAIN_H

#include "tool/model/profile.h"
#include "tool/util/warnings.h"

/* Add to WARNINGS all that a reader of PROFILE should know. */
void explain_add_warnings(warning_list *warnings, struct profile *profile);

/* Say only what is missing: what the selected processes lost, and what was not profiled. */
void explain_losses(const struct profile *profile);

/* False if a higher rate was refused, or cut. */
bool explain_can_raise_rate(const struct profile *profile);

/* Losses that the runtime leaves to gmon run; if IS_TERSE, not those that the machine causes. */
void explain_add_run_losses(warning_list *warnings, const struct profile *profile, bool is_terse);

/* The share of the samples whose stack ended early. */
double explain_cut_share(const struct profile *profile);

#endif
