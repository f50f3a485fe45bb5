/* What the planner knows of one x86-64 program or library.  Addresses are those in its file. */
#ifndef TOOL_PATCH_CODE_H
#define TOOL_PATCH_CODE_H

#include <Zydis/Zydis.h>
#include <gelf.h>

#include "format/plan.h"
#include "tool/util/index.h"

enum { JUMP_SIZE = 5, SHORT_JUMP_SIZE = 2, ENDBR_SIZE = 4, LONGEST_MOVE = 160 };

/* What is known of one byte of the text. */
enum mark {
	MARK_INSIDE = 1 << 0,  /* of an instruction, after its first byte */
	MARK_STOP = 1 << 1,    /* the instruction before it never goes on to it */
	MARK_NOP = 1 << 2,     /* part of a NOP or an int3 */
	MARK_TARGET = 1 << 3,  /* of a direct branch */
	MARK_OPEN = 1 << 4,    /* control may come here by a way that cannot be patched */
	MARK_CASE = 1 << 5,    /* a table says that this is code */
	MARK_LOOP = 1 << 6,    /* in a jump table of its own function */
	MARK_REACHED = 1 << 7, /* proven to be code */
	MARK_FREE = 1 << 8,    /* padding between functions, which never runs */
	MARK_START = 1 << 9,   /* of a piece */
	MARK_READ = 1 << 10,   /* as data */
	MARK_EARLY = 1 << 11,  /* a function that the loader may run before it is patched */
};

struct section {
	uint64_t start, size;
	const uint8_t *bytes;
	const char *name;
	uint32_t type;
	bool is_text; /* executable, and not a PLT */
};

/* A function, or a part that the compiler has split from one, such as f.cold. */
struct piece {
	uint64_t start, end;
	uint64_t previous;    /* the start of the one whose unwind entry comes before its own */
	const char *name;     /* or NULL */
	bool has_usual_entry; /* the return address is at the top of the stack */
	bool is_called, is_function;
	bool is_unsure; /* it may be a function, or a part of a loop in its owner */
	bool jumps_indirectly, jumps_to_sum; /* the second is to the result of arithmetic */
	bool takes_own_start, takes_own_label;
	bool uses_pointers; /* it calls or jumps through one that is no import's slot */
	uint32_t owner;	    /* the function that it has been split from, or NONE */
	uint32_t next_part; /* in a list that begins at the owner: a position plus 1, or 0 */
	enum obstacle flaw; /* why none of its own bytes may change */

	/* The jump at ENTRY leads to its stub, by way of HOP if that is set; see entry.h. */
	uint64_t entry, moved_end, hop;
	enum obstacle obstacle;
	uint32_t site_count;
	unsigned dead;	       /* at its start; see liveness.h */
	uint32_t moved_offset; /* in the image */
	uint64_t timed_as;     /* its start, or that of the IFUNC that chooses it; 0 if not timed */
};

enum branch_use {
	BRANCH_LEFT,	   /* as it is */
	BRANCH_COUNTED,	   /* led to a stub of its own */
	BRANCH_REDIRECTED, /* to the copy of its target, which has been moved */
};

/* One of the GOT, which the loader fills in with a function's address. */
struct slot {
	uint64_t address, stub; /* the second is in the PLT, or 0 */
	const char *name;
	uint32_t symbol;
	bool is_foreign;     /* a function that another file defines */
	bool needs_stub;     /* it does more than jump through the slot */
	uint32_t callees[2]; /* as in struct plan_import, by is_lower_bound; or 0 */
};

/* A direct branch to another piece, or to near the start of its own; or a use of a slot. */
struct branch {
	uint64_t key; /* TO, then FROM */
	uint32_t to, from, piece;
	uint8_t size;
	bool is_call, is_conditional, is_wide;
	bool is_moved;
	enum branch_use use;
	uint32_t stub; /* its new target, in the image */

	uint32_t import; /* the slot's position plus 1, or 0 */
	uint32_t callee; /* what stands for that in the plan */
	bool reads_slot; /* TO is the slot, and not its PLT stub */
	bool is_load;	 /* it only reads it, into a register */
};

/* An exception from a call between START and END goes to the landing pad. */
struct try_range {
	uint64_t start, end, pad;
};

struct code {
	Elf *elf;
	GElf_Ehdr header;
	ZydisDecoder decoder, brief_decoder;
	LIST(struct section) sections; /* those that are loaded, in order */
	uint64_t low, high;	       /* of the text */
	uint16_t *marks;
	LIST(struct piece) pieces; /* in order, and apart */
	LIST(struct branch) branches;
	LIST(struct try_range) try_ranges; /* in order */
	LIST(uint64_t) strays;		   /* functions that start no piece */
	uint64_t got;			   /* what the large code model's offsets count from */
	uint64_t unknown_bytes;		   /* of the text, in no piece and not padding */
	bool uses_pg;
	bool counts; /* its own functions; if not, only those that are timed get stubs */

	LIST(struct slot) slots;    /* in order */
	LIST(struct slot) pointers; /* in data, one for each foreign function */
	struct index plt_stubs;
	LIST(uint32_t) slots_of_stubs;
	struct index taken_symbols; /* imports that may be called through a pointer */
};

/* Read the sections of ELF.  Returns NULL, or why it cannot be patched. */
const char *code_open(struct code *code, Elf *elf);
void code_close(struct code *code);

/* Whether NAME is that of what -pg calls. */
bool code_is_hook(const char *name);

const struct section *code_section_at(const struct code *code, uint64_t address);
const struct section *code_section_named(const struct code *code, const char *name);

/* Whether there is a section of that NAME, loaded or not, with these SIZE BYTES in it. */
bool code_section_holds(const struct code *code, const char *name, const void *bytes, size_t size);

/* What is loaded at ADDRESS, with the *SIZE up to the end of its section; else NULL and 0. */
const uint8_t *code_bytes(const struct code *code, uint64_t address, size_t *size);

/* The SIZE bytes there, as a little-endian number; false if they are not in one section. */
bool code_number(const struct code *code, uint64_t address, size_t size, uint64_t *number);

struct piece *code_piece_at(const struct code *code, uint64_t address);

/* The first of the branches to ADDRESS, or the next after.  They must have been sorted. */
struct branch *code_branches_to(const struct code *code, uint64_t address);

#define EACH_BRANCH_TO(branch, code, address)                                                      \
	for (struct branch *branch = code_branches_to(code, address);                              \
	     branch && branch < (code)->branches.items + (code)->branches.count &&                 \
	     branch->to == (address);                                                              \
	     branch++)

static inline bool code_holds(const struct code *code, uint64_t address)
{
	return address >= code->low && address < code->high;
}

static inline bool code_has(const struct code *code, uint64_t address, unsigned marks)
{
	return code_holds(code, address) && code->marks[address - code->low] & marks;
}

static inline void code_mark(struct code *code, uint64_t address, unsigned marks)
{
	if (code_holds(code, address))
		code->marks[address - code->low] |= (uint16_t)marks;
}

#endif
