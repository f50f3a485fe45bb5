/* Finding the functions that a user means by what they typed. */
#ifndef TOOL_MODEL_MATCH_H
#define TOOL_MODEL_MATCH_H

#include "tool/model/profile.h"

/*
 * For each function, whether PATTERNS takes it; allocated.  Commas separate patterns, but not
 * inside brackets, and spaces do not count.  Each pattern takes the functions that it fits best: as
 * a whole name or shell pattern, as the end of a qualified name, as a part, or so in any case.
 */
bool *match_functions(const struct profile *profile, const char *patterns);

/* Each of those patterns, without its spaces.  It may be empty. */
string_list match_split(const char *patterns);

/* How well one of them fits a function. */
enum fit { FITS_NOT, FITS_IN_ANY_CASE, FITS_A_PART, FITS_THE_END, FITS_WHOLE };

enum fit match_fit(const char *pattern, const struct function *function);

/* The names that come closest to PATTERNS, as in "a' or 'b", or nothing; allocated. */
char *match_near_misses(const struct profile *profile, const char *patterns);

/* Say that PATTERNS took nothing, and which names come closest, and exit.  Unless PROFILE
 * HAS_INLINED functions too, it suggests --inline. */
_Noreturn void match_fail(const struct profile *profile, const char *patterns, bool has_inlined);

#endif
