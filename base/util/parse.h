/* Values as people type them: in any letter case, with spaces or quotes around, with units. */
#ifndef BASE_UTIL_PARSE_H
#define BASE_UTIL_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool parse_is_blank(const char *typed);

/* Move *TYPED past leading white space, and return its length without the trailing. */
size_t parse_trim(const char **typed);

/* The position of TYPED among the lower-case WORDS, which end with NULL, or -1. */
int parse_choice(const char *typed, const char *const words[]);

/* Each returns false, and leaves its result alone, if TYPED is no such value. */
bool parse_switch(const char *typed, bool *on);
bool parse_duration(const char *typed, int64_t *ns);
bool parse_rate(const char *typed, int64_t *per_second);
bool parse_percentage(const char *typed, int64_t *percent);

/* Whether TYPED is a rate such as 1.000 or 2,500 Hz, which countries read differently. */
bool parse_is_ambiguous(const char *typed);

#endif
