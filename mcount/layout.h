/*
 * What the stubs know of the arc table.  Shared by C and assembly.
 *
 * A stub is linked into programs and outlives upgrades of the library.  So if anything here
 * changes, give the gate a new name, and keep the old name as a gate to a table that is always
 * empty: old stubs then count through the slow path.
 */
#ifndef MCOUNT_LAYOUT_H
#define MCOUNT_LAYOUT_H

/* 0 while not counting; else the offset, from the thread pointer, of the thread's table pointer. */
#define MCOUNT_GATE __libgmon_gate_1

/* Counts one call; see each CPU's slow.S.  Never changes. */
#define MCOUNT_SLOW_ENTRY __libgmon_count

#define TABLE_MASK 0
#define TABLE_SLOTS 32

#define SLOT_CALLEE 0
#define SLOT_CALLER 8
#define SLOT_COUNT 16
#define SLOT_SIZE 32

/* A slot's offset is (((u32)(caller * HASH_CALLER + callee) * HASH_MIX) >> HASH_SHIFT) & mask. */
#define HASH_CALLER 0x2c1b3c6d
#define HASH_MIX 0x61c88647
#define HASH_SHIFT 16

#endif
