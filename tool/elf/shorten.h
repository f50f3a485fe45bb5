/* Leaving template arguments and parameters out of names that are in demangle.h's brief form. */
#ifndef TOOL_ELF_SHORTEN_H
#define TOOL_ELF_SHORTEN_H

#include "tool/util/list.h"

/*
 * NAME with or without its template arguments and its parameters; allocated.  ABI tags and
 * anonymous namespaces are always left out.
 */
char *shorten(const char *name, bool with_arguments, bool with_parameters);

/*
 * Each of NAMES with only the arguments and parameters that tell it from the others, as in
 * "std::map<..., Node*, ...>::find".  The list and its strings are allocated.
 */
string_list shorten_apart(const string_list *names);

/* The length of the operator's name at AT within NAME, such as "operator<<"; or 0. */
unsigned shorten_operator_length(const char *name, const char *at);

/* The bracket in NAME that closes the "<" or "(" AT, or NULL. */
const char *shorten_partner(const char *name, const char *at);

#endif
