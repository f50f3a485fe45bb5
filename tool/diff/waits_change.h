/* How the waits for other threads changed.  They explain a verdict, and give none. */
#ifndef TOOL_DIFF_WAITS_CHANGE_H
#define TOOL_DIFF_WAITS_CHANGE_H

#include "tool/diff/diff.h"
#include "tool/util/json.h"

/* Call before diff_match(), since it may add functions. */
void waits_change_sum(struct comparison *comparison);

void waits_change_add_sentences(string_list *sentences, const struct comparison *comparison);

/* The member "waits", if every run recorded them. */
void waits_change_put_json(struct json *json, const struct comparison *comparison);

#endif
