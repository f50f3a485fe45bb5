/*
 * What the stubs know of the arc table.  Shared by C and assembly.
 *
 * A stub is linked into programs and outlives upgrades of the library.  So if anything here
 * changes, give the gate a new name, and keep the old name as a gate to a view that never
 * changes from its first value: old stubs then count through the slow entry.
 */
#ifndef MCOUNT_LAYOUT_H
#define MCOUNT_LAYOUT_H

/* 0 while not counting; else the offset, from the thread pointer, of the thread's view. */
#define MCOUNT_GATE __libgmon_gate_1

/* Counts one call; see each CPU's slow.S.  Never changes. */
#define MCOUNT_SLOW_ENTRY __libgmon_count

/*
 * The view, in TLS.  Read the mask before the slots: a handler may grow the table in between, but
 * never shrinks it.  A mask of 0 leads to slot 0, which matches nothing.
 */
#define VIEW_SLOTS 0
#define VIEW_MASK 8
#define VIEW_PAUSES 12

#define SLOT_CALLEE 0
#define SLOT_CALLER 8
#define SLOT_COUNT 16
#define SLOT_SIZE 32

/*
 * Most call sites have one callee, so an arc's first choice of slot depends on the caller alone.
 * If another arc has that, it is probed for forwards from its second choice.  As offsets in bytes:
 *
 *   first  = (u32)(caller * HASH_CALLER) & mask
 *   second = (u32)(caller * HASH_CALLER + callee) * HASH_MIX >> HASH_SHIFT & mask
 */
#define HASH_CALLER 0x2c1b3c6d
#define HASH_MIX 0x61c88647
#define HASH_SHIFT 16

/* A stub may take the slow entry when an arc has this count and is not in its first choice. */
#define BUSY_COUNT 32768

#endif
