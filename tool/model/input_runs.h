/* Paths that name several runs. */
#ifndef TOOL_MODEL_INPUT_RUNS_H
#define TOOL_MODEL_INPUT_RUNS_H

#include "tool/util/warnings.h"

/* Add to RUNS each run's directory that is in PATH, or else PATH itself.  They are allocated. */
void input_add_runs(string_list *runs, const char *path);

/* Drop each that is named twice, or that a later run among them has set aside, with a warning. */
void input_drop_extra_runs(string_list *runs, warning_list *warnings);

bool input_holds_profile(const char *path);

#endif
