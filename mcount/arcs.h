/* A thread's call counts: a hashed table of all its arcs, and a hot table in front of that. */
#ifndef MCOUNT_ARCS_H
#define MCOUNT_ARCS_H

#include "base/process/threads.h"
#include "mcount/table.h"

/*
 * Count one call.  Either of the tables may be replaced.
 *
 * Only their own thread may call this, with signals blocked.  Returns false if memory ran out;
 * with MAY_MAP false it does not ask for any.  Leaves errno and the vector registers alone.
 */
bool arcs_add(struct arcs *arcs, uintptr_t caller, uintptr_t callee, bool may_map);

/* Whether arcs_add() needs no room for this arc. */
bool arcs_hold(const struct arcs *arcs, uintptr_t caller, uintptr_t callee);

/*
 * Visit what has been counted since the last drain.  One arc may come in several parts.  Any
 * thread may call this while the owner counts, but only one at a time.
 */
void arcs_drain(const struct arcs *arcs, arc_visitor *visit, void *context);

/* Empty the tables of a thread that is gone, keeping what is worth keeping for the next. */
void arcs_recycle(struct arcs *arcs);

void arcs_free(struct arcs *arcs);

/* Empty the calling thread's tables, leaving them their size and safe for an interrupted stub. */
void arcs_restart(struct arcs *arcs);

#endif
