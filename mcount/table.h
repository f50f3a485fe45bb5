/*
 * A thread's arc table: open addressing, as layout.h describes.  Slot 0 is taken by no arc, and
 * the last stays empty.
 *
 * Only its own thread writes counts, so they need no lock.  Growth makes a new table and keeps the
 * old ones behind it, counts and all, because an interrupted stub may still add to them.
 */
#ifndef MCOUNT_TABLE_H
#define MCOUNT_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Both addresses are return addresses. */
struct arc_slot {
	_Atomic uintptr_t callee; /* 0 if the slot is empty */
	uintptr_t caller;
	_Atomic uint64_t count;
	uint64_t drained; /* how much of the count has been taken; the lock guards it */
};

struct arc_table {
	uintptr_t mask; /* of a slot's offset in bytes */
	struct arc_table *older;
	uint32_t used;
	uint32_t reshuffles; /* at this size */
	size_t slot_count;
	struct arc_slot slots[];
};

/* The callee of slot 0. */
enum { NO_FUNCTION = 1 };

typedef void arc_visitor(void *context, uintptr_t caller, uintptr_t callee, uint64_t count);

/*
 * Add COUNT to an arc in *TABLE, which may be NULL and is replaced when it must grow.
 *
 * Only the table's own thread may call this, with signals blocked.  Returns false if memory ran
 * out; with MAY_GROW false it does not ask for any.  Leaves errno and the vector registers alone.
 */
bool arc_table_add(struct arc_table *_Atomic *table, uintptr_t caller, uintptr_t callee,
		   uint64_t count, bool may_grow);

bool arc_table_holds(struct arc_table *table, uintptr_t caller, uintptr_t callee);

/*
 * Visit what has been counted since the last drain.  One arc may come in several parts.  Any
 * thread may call this while the owner counts, but only one at a time.
 */
void arc_table_drain(struct arc_table *table, arc_visitor *visit, void *context);

/* Empty the table of a thread that is gone.  Returns what is worth keeping for the next. */
struct arc_table *arc_table_recycle(struct arc_table *table);

void arc_table_free(struct arc_table *table);

/* Empty the table of the calling thread, leaving it its size and safe for an interrupted stub. */
void arc_table_restart(struct arc_table *table);

#endif
