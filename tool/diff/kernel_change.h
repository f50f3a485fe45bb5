/* How kernel time, page faults and peak memory changed.  They explain a verdict, and give none. */
#ifndef TOOL_DIFF_KERNEL_CHANGE_H
#define TOOL_DIFF_KERNEL_CHANGE_H

#include "tool/diff/diff.h"
#include "tool/util/json.h"

enum kernel_part { PART_KERNEL, PART_FAULTS };

/* The change in that PART of the total time.  Allocated; NULL unless it is beyond noise. */
char *kernel_change_text(const struct comparison *comparison, const struct change *change,
			 enum kernel_part part);

/* Add those on the whole run, where they have something to say. */
void kernel_change_add_sentences(string_list *sentences, const struct comparison *comparison);

/* Each side's figures, with null where some run lacks them.  The whole has memory too. */
void kernel_change_put_json(struct json *json, const struct comparison *comparison,
			    const struct change *change);

#endif
