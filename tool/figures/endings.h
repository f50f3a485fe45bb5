/* The processes of a run that did not exit normally. */
#ifndef TOOL_FIGURES_ENDINGS_H
#define TOOL_FIGURES_ENDINGS_H

#include "tool/model/profile.h"

/* A shell reports a signal as this plus its number. */
enum { SIGNAL_STATUS = 128 };

/* Those of one name and status. */
struct ending {
	int status;	 /* as a shell reports it */
	bool is_routine; /* of a child, as may happen in a run that goes well */
	bool is_minor;	 /* and it had little of the time, so it gets no warning */
	char *words;
	size_t processes;
};

typedef LIST(struct ending) ending_list;

ending_list endings_find(const struct profile *profile);
void endings_free(ending_list *endings);

void endings_add_warnings(warning_list *warnings, const struct profile *profile);

/* WAIT_STATUS as a shell reports it; and, allocated, as in "exited with status 2". */
int ending_status(int wait_status);
char *ending_words(int wait_status);

#endif
