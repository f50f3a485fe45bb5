/* What `gmon run --waits` recorded.  Things refer to each other by position, or with NONE. */
#ifndef TOOL_MODEL_WAIT_RECORDS_H
#define TOOL_MODEL_WAIT_RECORDS_H

#include "format/detail.h"
#include "tool/util/list.h"

struct wait_site {
	enum wait_type kind;
	uint32_t frame;
	uint32_t module; /* NO_MODULE unless the object is a variable */
	uint64_t address;
	uint64_t set;  /* equal for sites that have used one object; or 0 */
	bool is_taken; /* a semaphore that was posted by a thread that had waited for it too */
};

struct wait_blame {
	uint32_t site;
	uint32_t holder;       /* a frame */
	uint32_t holders_site; /* where that thread was itself waiting */
	uint32_t cause;	       /* the frame at the end of that chain */
	uint32_t open_wait;    /* if it had not ended */
	bool has_timed_out;
	bool owner_waits; /* in this part of an open wait */
};

/* Of one thread, spread evenly between two moments on the clock of events. */
struct wait_amount {
	uint32_t thread, blame;
	uint64_t start, end;
	double seconds, count;
};

struct open_wait {
	uint32_t thread, site;
	uint32_t taken_at;  /* the frame in which the owner took the lock */
	uint64_t owner_tid; /* or 0 */
	double seconds;
	bool owner_is_gone;
	bool may_end;	  /* it has a deadline, or its owner may be in another process */
	uint64_t threads; /* of its process; 0 if unknown */
};

struct wait_records {
	bool are_recorded;
	LIST(struct wait_site) sites;
	LIST(struct wait_blame) blames;
	LIST(struct wait_amount) amounts; /* only those of the chosen threads and range */
	LIST(struct open_wait) open;	  /* all */
};

static inline bool wait_is_for_lock(enum wait_type kind)
{
	return kind == WAIT_MUTEX || kind == WAIT_RWLOCK || kind == WAIT_OPENMP_CRITICAL ||
	       kind == WAIT_OPENMP_LOCK;
}

void wait_records_renumber_frames(struct wait_records *records, const uint32_t *moved_to);
void wait_records_free(struct wait_records *records);

#endif
