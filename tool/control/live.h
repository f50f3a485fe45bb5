/* One interval of gmon top: what running processes did in it, as rates. */
#ifndef TOOL_CONTROL_LIVE_H
#define TOOL_CONTROL_LIVE_H

#include "tool/attach/attachment.h"
#include "tool/control/listeners.h"
#include "tool/figures/table.h"

enum { LIVE_MOST_NOTES = 3 }; /* that are printed as text */

/* Seconds for each second. */
struct live_thread {
	const struct thread *thread;
	double running, waiting, blocked;
};

struct live {
	/* Its modules and functions last from one interval to the next, since they are slow to
	 * read.
	 */
	struct profile profile;
	enum sort_key key;
	double seconds;
	double *calls_of_function;	  /* for each second */
	row_list functions;		  /* with the figures of that many seconds */
	LIST(struct live_thread) threads; /* the busiest first */
	double running, calls;		  /* for each second */
	string_list notes;		  /* on processes that are paused or missing */
};

/* Take and remove the views that LISTENERS have written.  About SECONDS have passed. */
void live_read(struct live *live, const struct listeners *listeners, double seconds);

/* The same for the files that ATTACHMENT has just ended. */
void live_read_attached(struct live *live, const struct attachment *attachment, double seconds);

void live_sort(struct live *live, enum sort_key key);
void live_free(struct live *live);

/* Print at most that many FUNCTIONS and THREADS. */
void live_print(const struct live *live, size_t functions, size_t threads);
void live_print_json(const struct live *live, size_t functions);

#endif
