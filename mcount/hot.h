/*
 * Which arcs get a slot in the hot table, where a stub looks first.  Most arcs are
 * called a few times, early on; keeping them out leaves the slots for those that matter.
 */
#ifndef MCOUNT_HOT_H
#define MCOUNT_HOT_H

#include "mcount/table.h"

/* Every thread's hot table has one size, which this chooses before there is any. */
void hot_start(size_t text_bytes);

/* The mask for a table of that size. */
uint32_t hot_mask(void);

/* Say that the thread has about that many arcs.  HOT may be NULL.  Signals must be blocked. */
void hot_expect(struct arc_table *hot, size_t arcs);

/*
 * Give ARC, from the table of all arcs, a slot in *HOT if it deserves one.  *HOT may be NULL, and
 * is replaced only with MAY_MAP, for which signals must be blocked.  Returns false for want of
 * that.  With no memory the arc stays where it is, which loses nothing.
 */
bool hot_offer(struct arc_table *_Atomic *hot, const struct arc_slot *arc, bool may_map);

#endif
