/* Putting times, rivals and the finding into words, for both the text and the JSON. */
#ifndef TOOL_SCHED_WORDS_H
#define TOOL_SCHED_WORDS_H

#include "tool/sched/findings.h"

/* The finding in a sentence or two, allocated. */
char *sched_conclude(const finding_list *findings);

/* NS in a unit that suits it.  The text lasts for several calls. */
const char *sched_span(uint64_t ns);

/* HOLDER's name, with its tid or pid if that is known; allocated. */
char *sched_describe_holder(const struct holder *holder);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
