/* One x86-64 instruction, as far as the planner cares. */
#ifndef TOOL_PATCH_INSTRUCTION_H
#define TOOL_PATCH_INSTRUCTION_H

#include "tool/patch/code.h"

struct instruction {
	ZydisDecodedInstruction form; /* its mnemonic and raw fields alone */
	const uint8_t *bytes;
	uint64_t start, end;
	uint64_t target;  /* if IS_BRANCH */
	uint64_t operand; /* if IS_RIP_RELATIVE */
	bool is_branch;	  /* a direct one */
	bool is_rip_relative, is_call, is_jump;
	bool is_terminal; /* control never goes on to the next */
	bool is_nop;	  /* or int3, which also pads */
};

/* Returns false unless there is one at ADDRESS, and it ends by LIMIT. */
bool instruction_at(const struct code *code, uint64_t address, uint64_t limit,
		    struct instruction *instruction);

/* The same, from the SIZE BYTES that are there. */
bool instruction_in(const struct code *code, uint64_t address, const uint8_t *bytes, size_t size,
		    struct instruction *instruction);

/* Whether it pushes a register or makes room on the stack, which no loop begins by doing. */
bool instruction_builds_frame(const struct instruction *instruction);

/*
 * Whether it jumps to what an addition has left in a register.  *SUMS, which starts as 0, follows
 * those registers from one instruction to the next.
 */
bool instruction_jumps_to_sum(const struct instruction *instruction, unsigned *sums);

/* The number of a conditional jump's condition; -1 for any other instruction. */
int instruction_condition(const struct instruction *instruction);

/* Whether a stub can do what it does. */
bool instruction_is_movable(const struct instruction *instruction);

#endif
