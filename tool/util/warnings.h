/* Things to tell the user, kept until it is known whether as text or as JSON. */
#ifndef TOOL_UTIL_WARNINGS_H
#define TOOL_UTIL_WARNINGS_H

#include "tool/util/json.h"
#include "tool/util/list.h"

struct warning {
	char *kind; /* a word for scripts, such as "few-samples" */
	char *message;
	char *brief; /* for the first screen, or NULL if MESSAGE will do; empty to be left off it */
};

typedef LIST(struct warning) warning_list;

void warnings_add(warning_list *warnings, const char *kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Give the newest of WARNINGS a brief form, which should have at most 74 characters. */
void warnings_set_brief(warning_list *warnings, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

void warnings_add_all(warning_list *warnings, const warning_list *more);

/* One text for each kind.  Those that put the whole profile in doubt come first. */
string_list warnings_in_brief(const warning_list *warnings);

/* On standard error.  Of each kind only the first few are said, and the rest counted. */
void warnings_say(const warning_list *warnings);

void warning_put_json(struct json *json, const struct warning *warning);
void warnings_free(warning_list *warnings);

#endif
