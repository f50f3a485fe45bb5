/*
 * Finding the functions that --latency names, in files that have not run yet.
 *
 * As for -f, a pattern takes what it fits best.  Each file is planned on its own, so gmon run works
 * out how good a fit must be, and sends that to the planners with the patterns, as a request.
 */
#ifndef TOOL_MODEL_TIMED_NAMES_H
#define TOOL_MODEL_TIMED_NAMES_H

#include "tool/model/match.h"
#include "tool/patch/planner.h"

struct timed_pattern {
	char *text;
	enum fit least;
	bool takes_libc; /* whose names are common words, and so count only if no other fits */
};

typedef LIST(struct timed_pattern) timed_pattern_list;
typedef LIST(uint32_t) timed_list; /* of positions among a profile's functions */

/* Begin a PROFILE that has no runs, and add to it the file at PATH.  Returns its module. */
void timed_names_start(struct profile *profile);
uint32_t timed_names_add_file(struct profile *profile, const char *path);

/* Add to FOUND what PATTERN takes in MODULE.  Returns how well they fit. */
enum fit timed_names_find(struct profile *profile, uint32_t module,
			  const struct timed_pattern *pattern, timed_list *found);

/* The same among other SYMBOLS of that module, such as those of inlined functions. */
enum fit timed_names_find_among(struct profile *profile, uint32_t module,
				const symbol_list *symbols, const struct timed_pattern *pattern,
				timed_list *found);

/* Allocated.  Plans are kept by the request, so VERSION must change if the same words take others.
 */
char *timed_names_make_request(const timed_pattern_list *patterns, uint64_t version);

/* Add to REQUEST what those WORDS take in the file at PATH. */
void timed_names_fill_request(struct plan_request *request, const char *words, const char *path);

/* Add the functions that were FOUND to REQUEST, once each. */
void timed_names_ask(struct plan_request *request, const struct profile *profile,
		     const timed_list *found);

#endif
