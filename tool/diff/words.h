/* A comparison in words, for the text, the Markdown and the page.  Each char * is allocated. */
#ifndef TOOL_DIFF_WORDS_H
#define TOOL_DIFF_WORDS_H

#include "tool/diff/diff.h"

/* The three formats differ only in how they write a name and a number of calls. */
struct printer {
	const struct comparison *comparison;
	bool as_markdown, as_page;
};

/* The result of --fail-over.  "Failed" has FAILURES; the other outcomes have a REASON. */
struct gate {
	const char *outcome;
	char *reason;
	string_list failures;
};

/* Whether to show how much of the change is from the calls, and how much from their cost. */
bool diff_is_split(const struct change *change);

/* The cells of a row; NULL for an empty one. */
char *diff_mean_text(const struct series sides[SIDES], enum side side);
char *diff_time_cell(const struct change *change, enum side side);
char *diff_change_text(struct estimate change);
char *diff_calls_text(struct printer printer, const struct change *change);
const char *diff_verdict_text(const struct change *change);

/* As in "from 3 to 7". */
char *diff_time_from_to(const struct series time[SIDES]);
char *diff_calls_from_to(struct printer printer, const struct series calls[SIDES]);

char *diff_quoted(struct printer printer, const char *name);
char *diff_side_text(struct printer printer, enum side side);
string_list diff_runs_sentences(struct printer printer);
string_list diff_whole_sentences(struct printer printer);
struct gate diff_gate(struct printer printer, size_t most_functions);

/* percentile_words.c.  All of a change's; its p99 against the limit; and the member "latency". */
char *diff_percentiles_sentence(struct printer printer, const struct timing_change *change);
char *diff_p99_text(struct printer printer, const struct timing_change *change);
void diff_put_percentiles(struct json *json, const struct comparison *comparison);

#endif
