/*
 * A plan: how to make one x86-64 program or library count or time its calls.  gmon plan writes it,
 * and the same release's runtime reads it, so it is plain structures, and may change at any time.
 *
 *   header | image | fixups | edits
 *
 * The image is what the runtime maps near the module: the addresses of the hooks, the stubs, their
 * unwind tables, and the tables that say what each stub counts.  An "address" is one in the
 * module's file, and an "offset" is from the start of the image.
 */
#ifndef FORMAT_PLAN_H
#define FORMAT_PLAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define PLAN_MAGIC "GMONPL2\n"

/*
 * A variable by which gmon run knows a planner among the processes of a run.  The runtime gives it
 * the value of the second, which is the terminal that shows progress, if there is one.
 */
#define PLAN_PLANNERS_MARK "GMON_IS_PLANNER"
#define PLAN_PLANNERS_TERMINAL "GMON_PLANNER_TERMINAL"

/* One whose value, such as LD_LIBRARY_PATH=/opt/lib, is the rest of a planner's environment. */
#define PLAN_PLANNERS_SETTING "GMON_PLANNER_SETTING"

/* One that says which functions to time, in words that the runtime only passes to the planner. */
#define PLAN_TIMING_REQUEST "GMON_PLANNER_TIMING"

/* Offsets that the stubs rely on.  The gate is writable, so it lies in the page before. */
enum {
	PLAN_GATE = -8,
	PLAN_ENTRY_HOOK = 0,
	PLAN_SITE_HOOK = 8,
	PLAN_TIMING_HOOK = 16,
	PLAN_CODE = 32
};

/* A thread has a table of pointers to chunks of counters, one counter for each call site. */
enum { PLAN_CHUNK_COUNTERS = 512, PLAN_MOST_CHUNKS = 8192 };

/* The compiler adds fewer bytes of code than this to every file, and gives them no bounds. */
enum { START_UP_CODE = 400 };

/* Why a function's calls are not all counted.  Detail files hold these, so the list only grows. */
enum obstacle {
	OBSTACLE_NONE,
	OBSTACLE_TOO_SHORT,
	OBSTACLE_LANDING,
	OBSTACLE_UNMOVABLE,
	OBSTACLE_UNDECODED,
	OBSTACLE_DATA,
	OBSTACLE_UNUSUAL,
	OBSTACLE_NO_BOUNDS,
	OBSTACLE_UNSURE,
	OBSTACLE_EARLY,
	OBSTACLE_READS_RETURN,
	OBSTACLE_RESOLVER,
	OBSTACLES
};

/* In the order in which they are made, so that the code works after each. */
enum plan_edit_kind {
	EDIT_DISTANCE,	 /* point the 32-bit distance of a branch to a stub, or to its address */
	EDIT_JUMP,	 /* write a jump to a stub */
	EDIT_SHORT_JUMP, /* write a jump of two bytes to an address */
	EDIT_KINDS
};

struct plan_table {
	uint32_t offset, count;
};

struct plan_header {
	char magic[8];
	uint64_t checksum; /* of all that follows it */
	uint64_t text_checksum;
	char refusal[160];	/* why there is nothing to patch, or empty */
	uint32_t needs_none;	/* the refusal is no loss: it has -pg, or no code of its own */
	uint32_t knows_returns; /* its runtime would not work if a call that it makes were timed */
	uint32_t function_count, timed_count;
	uint32_t code_bytes, unknown_bytes; /* the second lie in no known function */
	uint32_t image_size, unwind_index;  /* that is, .eh_frame_hdr */
	uint32_t has_only_imports;	    /* its own functions count their calls with -pg */
	struct plan_table sites, entries, inexact, imports;
	struct plan_table moved; /* a bit for each byte, set in the program's own instructions */
	uint32_t fixup_count, edit_counts[EDIT_KINDS];
};

/* What the counter with the same position counts. */
struct plan_site {
	uint32_t return_address, callee;
};

/* The hook knows a callee by where it returns to in the stub.  In order of offset. */
struct plan_entry {
	uint32_t return_offset, function;
};

/* In order of address. */
struct plan_inexact {
	uint32_t function;
	uint16_t obstacle, is_lower_bound; /* if not, it has no count at all */
};

/*
 * A function that is reached through a slot of the GOT.  CALLEE stands for it in sites and entries:
 * an address in its PLT stub, or else inside an instruction that names the slot; if only its
 * address is taken, the place of that.  In order of CALLEE.
 */
struct plan_import {
	uint32_t callee, slot;
	uint32_t unbound;	 /* what the file has in the slot */
	uint32_t name;		 /* an offset */
	uint32_t is_lower_bound; /* these callers may also reach it by ways that are not counted */
	uint32_t is_taken;	 /* the file has its address, so any of its code may */
};

/* What to add to a number in the image, which has 4 bytes but for FIXUP_ADDRESS and FIXUP_IMAGE. */
enum plan_fixup_kind {
	FIXUP_DISTANCE, /* from the image to the module's address 0 */
	FIXUP_ADDRESS,	/* the module's bias */
	FIXUP_TLS,	/* the offset of the thread's pointer to its table */
	FIXUP_CHUNK,	/* the offset in that table of the module's first chunk */
	FIXUP_COUNTER,	/* the number of the module's first counter */
	FIXUP_IMAGE,	/* where the image begins */
	FIXUP_TIMED,	/* what makes the address of a timed function its number */
};

struct plan_fixup {
	uint32_t offset : 29, kind : 3;
};

/* Those of each kind are in order of address. */
struct plan_edit {
	uint32_t address, target;
};

/* A plan is code, so it and its directory are used only if nobody but the USER can write them. */
static inline bool plan_is_private(const struct stat *status, uid_t user)
{
	return status->st_uid == user && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static inline uint64_t plan_checksum_step(uint64_t sum, uint64_t word)
{
	sum ^= word;
	return (sum << 29 | sum >> 35) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Finds accidents, at the speed of memory.  Each step can be undone, so one change always shows. */
static inline uint64_t plan_checksum(uint64_t sum, const void *bytes, size_t size)
{
	typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;
	const loose_word *words = bytes;
	uint64_t second = 0, third = 0, fourth = 0; /* which a CPU works on at the same time */

	for (; size >= 4 * sizeof *words; size -= 4 * sizeof *words, words += 4) {
		sum = plan_checksum_step(sum, words[0]);
		second = plan_checksum_step(second, words[1]);
		third = plan_checksum_step(third, words[2]);
		fourth = plan_checksum_step(fourth, words[3]);
	}
	for (size_t i = 0; i < size; i++)
		sum = plan_checksum_step(sum, ((const uint8_t *)words)[i]);
	return plan_checksum_step(plan_checksum_step(plan_checksum_step(sum, second), third),
				  fourth);
}

static inline size_t plan_size(const struct plan_header *plan)
{
	size_t size =
		sizeof *plan + plan->image_size + plan->fixup_count * sizeof(struct plan_fixup);

	for (int kind = 0; kind < EDIT_KINDS; kind++)
		size += plan->edit_counts[kind] * sizeof(struct plan_edit);
	return size;
}

/* What the checksum should be of a PLAN of SIZE bytes. */
static inline uint64_t plan_whole_checksum(const struct plan_header *plan, size_t size)
{
	return plan_checksum(0, &plan->text_checksum,
			     size - offsetof(struct plan_header, text_checksum));
}

static inline bool plan_is_whole(const struct plan_header *plan, size_t size)
{
	return size >= sizeof *plan && memcmp(plan->magic, PLAN_MAGIC, sizeof plan->magic) == 0 &&
	       plan_size(plan) == size && plan->checksum == plan_whole_checksum(plan, size);
}

#endif
