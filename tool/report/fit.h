/* Making text fit into so many columns.  Each returns an allocated text, safe for a terminal. */
#ifndef TOOL_REPORT_FIT_H
#define TOOL_REPORT_FIT_H

#include "tool/model/own_code.h"

/* TEXT without as much of its end as it takes. */
char *fit_text(const char *text, int room);

/* A function's NAME, without what says least: outer scopes first, then template arguments. */
char *fit_name(const char *name, int room);

/* A warning without its directories, and then its last clauses.  The first is never cut. */
char *fit_warning(const char *text, int room);

/* As in "DBImpl::Get in pthread_mutex_lock". */
char *fit_call(const struct profile *profile, struct own_call call, int room);

#endif
